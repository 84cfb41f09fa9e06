/*
id = "mark-method"
cites = "Beyond the paper"
beyond_paper = true
stage = "factors"
priority = 3
says = """A latent is a general or method factor when it is unrelated to the others, and all its
items belong to two or more of those. One that is wider still, and unrelated too, does not count."""
*/
MATCH (latent:Latent {run: $run})-[:CAUSES]->(item:Measured)
WHERE NOT EXISTS { MATCH (latent)-[:CAUSES|ADJACENT]-(:Latent) }
WITH latent, item, COUNT { MATCH (latent)-[:CAUSES]->() } AS reach
OPTIONAL MATCH (item)<-[:CAUSES]-(other:Latent)
WHERE other <> latent AND (COUNT { MATCH (other)-[:CAUSES]->() } < reach
                           OR EXISTS { MATCH (other)-[:CAUSES|ADJACENT]-(:Latent) })
WITH latent, item, collect(other.id) AS own
WITH latent, collect(own) AS owners
WHERE all(own IN owners WHERE size(own) > 0)
  AND any(one IN owners WHERE any(own IN owners WHERE none(v IN own WHERE v IN one)))
RETURN [['method', latent.id]] AS conclude, [['latent', latent.id]] AS premises, [latent.id] AS claims
