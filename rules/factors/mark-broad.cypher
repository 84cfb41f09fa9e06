/*
id = "mark-broad"
cites = "Beyond the paper"
beyond_paper = true
stage = "factors"
says = """Unless the user counted the factors, each latent with columns is a broad factor, but for
general and method factors, and for facets of a latent that still stands and is close to them."""
*/
MATCH (latent:Latent {run: $run})
WHERE EXISTS { MATCH (latent)-[:CAUSES|ADJACENT]-(v:Measured) WHERE v.role <> 'cause' }
  AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'expected', live: true}) }
OPTIONAL MATCH (method:Fact {run: $run, key: 'method(' + latent.id + ')'})
WITH latent, method
WHERE NOT coalesce(method.live, false)
OPTIONAL MATCH (facet:Fact {run: $run, kind: 'facet', live: true}) WHERE facet.args[0] = latent.id
OPTIONAL MATCH (above:Variable {run: $run, id: coalesce(facet.args[1], '')})
OPTIONAL MATCH (hangs:Fact {run: $run, key: 'hangs(' + latent.id + ',' + coalesce(above.id, '') + ')'})
WITH latent, count(CASE WHEN coalesce(hangs.value, 1) >= $closeness_of_facets THEN above END) AS domains
WHERE domains = 0
RETURN [['broad', latent.id]] AS conclude, [['latent', latent.id]] AS premises, [latent.id] AS claims
