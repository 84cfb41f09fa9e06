/*
id = "meek-1"
cites = "Meek (1995), rule 1; Algorithm 5, line 10"
stage = "meek"
ties = "block"
says = "If a causes b, and c is adjacent to b but not to a, then b causes c: it is no collider."
*/
MATCH (b:Latent {run: $run})-[e:ADJACENT]-(c)
MATCH (b)<-[into:CAUSES]-(a)
WHERE NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(c) } AND NOT EXISTS {
  MATCH (collider:Fact {run: $run, kind: 'collider', live: true})
  WHERE collider.args IN [[b.id, a.id, c.id], [b.id, c.id, a.id]]
}
RETURN [['arrow', b.id, c.id]] AS conclude, [e.fact] AS withdraw,
       [e.fact, into.fact] AS premises, [e.fact] AS claims
