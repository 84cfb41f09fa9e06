MATCH (a:Variable {run: $run})-[e:CAUSES|ADJACENT]-(b)
WITH a, b, collect(e.rule) AS rules
WHERE size(rules) > 1 OR a.id = b.id
RETURN a.name AS one, b.name AS other, rules
