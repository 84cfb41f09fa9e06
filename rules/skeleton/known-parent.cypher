/*
id = "known-parent"
cites = "Proposition 4, Rule 4"
stage = "recognise"
priority = 1
says = """A cluster of a known latent L1 and one other Vk needs no new latent when, for Vi and Vj in
L1's own cluster and every other Vs, the tetrad between {Vi, Vk} and {Vj, Vs} vanishes. Vk joins L1."""
departure = """Vi and Vj are the two halves of L1's surrogates, each in turn. Vk must be correlated with
L1. A larger cluster that holds L1 is left to Rule 5 and to `join-top`. A latent from
`seed-factor` takes in no other latent: those meet at the top."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE size(cluster.args) = 2
WITH collect(cluster) AS pairs
WITH pairs, COLLECT { MATCH (v:Latent {run: $run}) RETURN v.id } AS latents,
     COLLECT { MATCH (f:Fact {run: $run, kind: 'family', live: true}) WHERE size(f.args) = 1 RETURN f.args[0] } AS lone,
     COLLECT { MATCH (v:Latent {run: $run})-[e:CAUSES|ADJACENT]-() WHERE e.rule = 'seed-factor' RETURN DISTINCT v.id } AS broad
UNWIND pairs AS cluster
UNWIND [cluster.args, [cluster.args[1], cluster.args[0]]] AS ends
WITH cluster, ends[0] AS latent, ends[1] AS member, latents, lone, broad
WHERE latent IN latents AND latent IN lone AND member IN lone AND NOT (latent IN broad AND member IN latents)
RETURN [[CASE WHEN member IN latents THEN 'edge' ELSE 'arrow' END, latent, member],
        ['covers', latent, member]] AS conclude,
       [['family', member]] AS withdraw,
       [cluster.key, ['family', latent], ['latent', latent]] AS premises,
       [{test: 'rank', left: [latent, member], right: [latent, 'all others'], at_most: 1,
         level: 'cluster'}] AS holds,
       [{test: 'uncorrelated', pair: cluster.args}] AS fails,
       [member] AS claims
