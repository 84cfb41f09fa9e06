/*
id = "keep-apart"
cites = "Background knowledge"
beyond_paper = true
stage = "knowledge"
insists = true
says = """A latent that causes one of two items that belong apart may not cause the other. If it causes
both, it keeps a pinned or required one, or else the one more correlated with the rest of the table."""
*/
MATCH (apart:Fact {run: $run, kind: 'apart', live: true})
UNWIND [[apart.args[0], apart.args[1]], [apart.args[1], apart.args[0]]] AS items
MATCH (:Variable {run: $run, id: items[0]})<-[e:CAUSES]-(latent)
WITH apart, latent, e, items[0] AS kept, items[1] AS other
WHERE NOT EXISTS {
  MATCH (f:Fact {run: $run, key: 'fixed(' + latent.id + ',' + other + ')'}) WHERE f.live
} AND NOT EXISTS {
  MATCH (f:Fact {run: $run, key: 'forbidden(' + latent.id + ',' + kept + ')'}) WHERE f.live
}
RETURN [['forbidden', latent.id, other]] AS conclude,
       [apart.key, e.fact] AS premises,
       [(latent)-[:CAUSES]->(v) WHERE v.id = other | latent.id] AS claims,
       toInteger(substring(other, 1)) AS score // ids rise as correlation falls
