MATCH (a:Variable {run: $run})-[:CAUSES]->(b)
WHERE EXISTS { MATCH (b)-[:CAUSES]->() } AND EXISTS { MATCH (a)<-[:CAUSES]-() }
MATCH shortestPath((b)-[:CAUSES*]->(a))
RETURN a.name AS cause, b.name AS effect
