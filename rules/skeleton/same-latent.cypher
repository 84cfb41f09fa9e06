/*
id = "same-latent"
cites = "Proposition 3, Rule 1, applied late"
stage = "recognise"
priority = 2
says = """Two latents whose clusters satisfy Rule 1 together are one latent, and the older takes over
the other's cluster."""
departure = """The paper merges clusters before it introduces their latents, and has no such rule. It
mends a merger that a false rejection stopped, unless the younger latent lies in a triangle, or either is a domain."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE size(cluster.args) = 2
WITH collect(cluster) AS pairs
WITH pairs, COLLECT { MATCH (v:Latent {run: $run}) RETURN v.id } AS latents,
     COLLECT { MATCH (f:Fact {run: $run, kind: 'family', live: true}) WHERE size(f.args) = 1 RETURN f.args[0] } AS lone,
     COLLECT { MATCH (f:Fact {run: $run, kind: 'domain', live: true}) RETURN f.args[0] } AS domains
UNWIND pairs AS cluster
WITH cluster, latents, lone, domains
WHERE all(id IN cluster.args WHERE id IN latents AND id IN lone AND NOT id IN domains)
MATCH (spare:Latent {run: $run, id: cluster.args[1]})
WHERE NOT EXISTS { MATCH (spare)-[:ADJACENT]-(:Latent)-[:CAUSES|ADJACENT]-()-[:CAUSES|ADJACENT]-(spare) }
MATCH (spare)-[e:CAUSES|ADJACENT]-(child)
WITH cluster, cluster.args[0] AS kept, spare, collect(e.fact) AS edges,
     collect([CASE WHEN child:Latent THEN 'edge' ELSE 'arrow' END, cluster.args[0], child.id]) AS moved
RETURN moved AS conclude,
       edges + [['family', spare.id], ['latent', spare.id], ['active', spare.id]] AS withdraw,
       edges + [cluster.key, ['family', kept], ['latent', kept]] AS premises,
       [{test: 'rank', left: cluster.args, right: cluster.args + ['all others'], at_most: 1,
         level: 'same-latent'}] AS holds,
       cluster.args AS claims
