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
MATCH (kept:Latent {run: $run, id: cluster.args[0]})
WITH cluster, kept
MATCH (spare:Latent {run: $run, id: cluster.args[1]})
WHERE NOT EXISTS { MATCH (domain:Fact {run: $run, kind: 'domain', live: true}) WHERE domain.args[0] IN cluster.args }
  AND NOT EXISTS {
  MATCH (spare)-[:ADJACENT]-(:Latent)-[:CAUSES|ADJACENT]-()-[:CAUSES|ADJACENT]-(spare)
} AND all(id IN cluster.args WHERE EXISTS { MATCH (f:Fact {run: $run, key: 'family(' + id + ')'}) WHERE f.live })
MATCH (spare)-[e:CAUSES|ADJACENT]-(child)
WITH cluster, kept, spare, collect(e.fact) AS edges,
     collect([CASE WHEN child:Latent THEN 'edge' ELSE 'arrow' END, kept.id, child.id]) AS moved
RETURN moved AS conclude,
       edges + [['family', spare.id], ['latent', spare.id], ['active', spare.id]] AS withdraw,
       edges + [cluster.key, ['family', kept.id], ['latent', kept.id]] AS premises,
       [{test: 'rank', left: cluster.args, right: cluster.args + ['all others'], at_most: 1,
         level: 'same-latent'}] AS holds,
       cluster.args AS claims
