/*
id = "known-parent"
cites = "Proposition 4, Rule 4"
stage = "recognise"
priority = 1
says = """A cluster of a known latent L1 and one other Vk needs no new latent when, for Vi and Vj in
L1's own cluster and every other Vs, the tetrad between {Vi, Vk} and {Vj, Vs} vanishes. Vk joins L1."""
departure = """Vi and Vj are the two halves of L1's surrogates, each in turn. Vk must be correlated with
L1. A larger cluster that holds L1 is left to Rule 5 and to `join-top`. A broad factor from a
rotation takes in no other latent: those meet at the top."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE size(cluster.args) = 2
UNWIND [cluster.args, [cluster.args[1], cluster.args[0]]] AS ends
MATCH (latent:Latent {run: $run, id: ends[0]})
WITH cluster, ends, latent
MATCH (member:Variable {run: $run, id: ends[1]})
WHERE NOT (member:Latent AND EXISTS { MATCH (latent)-[e:CAUSES]->() WHERE e.rule = 'seed-factor' })
  AND all(id IN ends WHERE EXISTS { MATCH (f:Fact {run: $run, key: 'family(' + id + ')'}) WHERE f.live })
RETURN [[CASE WHEN member:Latent THEN 'edge' ELSE 'arrow' END, latent.id, member.id],
        ['covers', latent.id, member.id]] AS conclude,
       [['family', member.id]] AS withdraw,
       [cluster.key, ['family', latent.id], ['latent', latent.id]] AS premises,
       [{test: 'rank', left: [latent.id, member.id], right: [latent.id, 'all others'], at_most: 1,
         level: 'cluster'}] AS holds,
       [{test: 'uncorrelated', pair: cluster.args}] AS fails,
       [member.id] AS claims
