MATCH (a:Variable {run: $run})-[e:CAUSES|ADJACENT]-(b)
WITH a, b, count(e) AS edges
WHERE edges > 1 OR a.id = b.id
RETURN a.name AS one, b.name AS other
