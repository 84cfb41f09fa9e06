/*
id = "revise-add"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = "An edge is added when the fit strains for it and the likelihood ratio bears that out."
*/
MATCH (strain:Fact {run: $run, kind: 'strain', live: true})
MATCH (a:Variable {run: $run, id: strain.args[0]})
MATCH (b:Variable {run: $run, id: strain.args[1]})
WITH strain, a, b, [[CASE WHEN b:Latent THEN 'edge' ELSE 'arrow' END, a.id, b.id]] AS add
RETURN add AS conclude,
       [strain.key, ['latent', a.id]] AS premises,
       [{test: 'present-fits', add: add, among: CASE
           WHEN b:Measured AND NOT EXISTS { MATCH ()-[:CAUSES]->(b) } THEN 'links'
           WHEN b:Measured THEN 'pairs'
           WHEN EXISTS { MATCH (a)-[:ADJACENT]-()-[:ADJACENT]-(b) } THEN 'triples'
           ELSE 'latents' END}] AS fails,
       strain.args + [(b)-[:CAUSES|ADJACENT]-(n:Latent) | n.id] AS claims
