/*
id = "find-collider"
cites = "Algorithm 4, line 2"
stage = "colliders"
says = """A common neighbour of two separated latents is a collider when it is not in their separating
set, and adding it makes them dependent."""
*/
MATCH (separated:Fact {run: $run, kind: 'separated', live: true})
MATCH (a:Latent {run: $run, id: separated.args[0]})-[left:CAUSES|ADJACENT]-(c:Latent)
MATCH (c)-[right:CAUSES|ADJACENT]-(b:Latent)
WHERE b.id = separated.args[1] AND NOT c.id IN separated.args
  AND NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(b) }
RETURN [['collider', c.id, a.id, b.id]] AS conclude,
       [separated.key, left.fact, right.fact] AS premises,
       [{test: 'independent', pair: [a.id, b.id], given: separated.args[2..] + [c.id]}] AS fails
