/*
id = "known-parent"
cites = "Proposition 4, Rule 4"
stage = "recognise"
priority = 1
says = """When a cluster holds a known latent that separates the other member from its own
surrogates, that member joins the latent and no new one is needed."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE size(cluster.args) = 2
MATCH (cluster)-[:MEMBER]->(latent:Latent)
MATCH (cluster)-[:MEMBER]->(member)
WHERE member.id <> latent.id
MATCH (latent)<-[:MEMBER]-(own) WHERE own.kind = 'family'
MATCH (member)<-[:MEMBER]-(alone) WHERE alone.kind = 'family'
RETURN [[CASE WHEN member:Latent THEN 'edge' ELSE 'arrow' END, latent.id, member.id],
        ['covers', latent.id, member.id]] AS conclude,
       [alone.key] AS withdraw,
       [cluster.key, own.key, ['latent', latent.id]] AS premises,
       [{test: 'parent-of', latent: latent.id, members: [member.id]}] AS holds,
       [{test: 'uncorrelated', pair: cluster.args}] AS fails,
       [member.id] AS claims
