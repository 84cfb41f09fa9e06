/*
id = "revise-add"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
priority = -1
says = """A column gets a further parent, or two distant latents an edge, when the fit strains
for it and the likelihood ratio bears that out."""
*/
MATCH (strain:Fact {run: $run, kind: 'strain', live: true})
MATCH (a:Variable {run: $run, id: strain.args[0]})
WITH strain, a
MATCH (b:Variable {run: $run, id: strain.args[1]})
WHERE b:Measured OR NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(:Latent)-[:CAUSES|ADJACENT]-(b) }
WITH strain, a, b, [[CASE WHEN b:Latent THEN 'edge' ELSE 'arrow' END, a.id, b.id]] AS add
RETURN add AS conclude,
       [strain.key, ['latent', a.id]] AS premises,
       [{test: 'present-fits', add: add, among: CASE
           WHEN b:Measured AND NOT EXISTS { MATCH (b)<-[:CAUSES]-() } THEN 'links'
           WHEN b:Measured THEN 'pairs'
           ELSE 'latents' END}] AS fails,
       strain.args + [(b)-[:CAUSES|ADJACENT]-(n:Latent) | n.id] AS claims
