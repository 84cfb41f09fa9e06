/*
id = "revise-absorb"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """A latent of two items that is all but one with its only neighbour gives that neighbour its
items, with correlated errors, when that fits clearly better. A latent cannot make two items less
alike, and a covariance can."""
*/
MATCH (alike:Fact {run: $run, kind: 'alike', live: true})
UNWIND alike.args AS id
MATCH (doublet:Latent {run: $run, id: id})-[link:ADJACENT]-(scale:Latent)
WHERE COUNT { MATCH (doublet)-[:CAUSES|ADJACENT|COVARIES]-() } = 3
MATCH (doublet)-[e:CAUSES]->(item:Measured)
WITH alike, doublet, scale, link, collect(e.fact) AS loadings, collect(item.id) AS items
WHERE size(items) = 2
WITH alike, doublet, scale, items, loadings + [link.fact, ['latent', doublet.id]] AS gone,
     [['covariance'] + items] + [x IN items | ['arrow', scale.id, x]] AS add
RETURN add AS conclude,
       gone AS withdraw,
       gone + [alike.key] AS premises,
       [{test: 'present-fits', add: add, remove: gone, level: 'better-fit'}] AS fails,
       items + [doublet.id, scale.id] AS claims
