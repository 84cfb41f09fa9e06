/*
id = "revise-uncouple"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
priority = 1
says = """One question that was asked twice looks like a latent of two items, with a method factor for
one of the occasions. The two items go to the latent above, with correlated errors, which fits at
least as well. The occasions can then become latents of their own."""
*/
MATCH (doublet:Latent {run: $run})
WHERE COUNT { MATCH (doublet)-[:CAUSES|ADJACENT|COVARIES]-() } = 3
MATCH (doublet)-[link:ADJACENT]-(scale:Latent)
MATCH (doublet)-[e:CAUSES]->(item:Measured)
OPTIONAL MATCH (item)<-[:CAUSES]-(method:Latent)
WHERE NOT EXISTS { MATCH (method)-[:CAUSES|ADJACENT]-(:Latent) }
WITH doublet, scale, link, collect(DISTINCT e.fact) AS loadings, collect(DISTINCT item.id) AS items,
     count(method) AS crossings
WHERE size(items) = 2 AND crossings = 1
WITH doublet, items, loadings + [link.fact, ['latent', doublet.id]] AS gone,
     [['covariance'] + items] + [x IN items | ['arrow', scale.id, x]] AS add
RETURN add AS conclude,
       gone AS withdraw,
       gone AS premises,
       [{test: 'revised-fits', add: add, remove: gone, level: 'new-layout'}] AS holds,
       items + [doublet.id] AS claims
