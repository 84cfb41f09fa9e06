/*
id = "keep-apart"
cites = "Background knowledge"
beyond_paper = true
stage = "knowledge"
says = """A latent that causes one of two items that belong apart may not cause the other. If it causes
both, it keeps a pinned one, or else the one that is more correlated with the rest of the table."""
*/
MATCH (apart:Fact {run: $run, kind: 'apart', live: true})
UNWIND [apart.args, [apart.args[1], apart.args[0]]] AS items
MATCH (:Measured {run: $run, id: items[0]})<-[e:CAUSES]-(latent)
WITH apart, items, latent, e
WHERE NOT EXISTS {
  MATCH (f:Fact {run: $run, key: 'fixed(' + latent.id + ',' + items[1] + ')'}) WHERE f.live
} AND NOT EXISTS {
  MATCH (f:Fact {run: $run, key: 'forbidden(' + latent.id + ',' + items[0] + ')'}) WHERE f.live
}
RETURN [['forbidden', latent.id, items[1]]] AS conclude,
       [apart.key, e.fact] AS premises,
       [apart.key + latent.id] AS claims,
       CASE WHEN items[0] < items[1] THEN 1 ELSE 0 END AS score
