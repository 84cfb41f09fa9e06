/*
id = "meek-3"
cites = "Meek (1995), rule 3; Algorithm 5, line 10"
stage = "meek"
ties = "block"
says = """If two neighbours of a that are not adjacent both cause b, then an edge between a and b
points to b."""
*/
MATCH (a:Latent {run: $run})-[e:ADJACENT]-(b)
MATCH (b)<-[left:CAUSES]-(c)
MATCH (b)<-[right:CAUSES]-(d)
WHERE c.id < d.id AND NOT EXISTS { MATCH (c)-[:CAUSES|ADJACENT]-(d) }
  AND EXISTS { MATCH (a)-[:ADJACENT]-(c) } AND EXISTS { MATCH (a)-[:ADJACENT]-(d) }
RETURN [['arrow', a.id, b.id]] AS conclude, [e.fact] AS withdraw,
       [e.fact, left.fact, right.fact] AS premises, [e.fact] AS claims
