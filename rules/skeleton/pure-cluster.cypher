/*
id = "pure-cluster"
cites = "Proposition 2"
stage = "purity"
priority = 1
says = """A cluster {Vi, Vj} is pure when, for some other active Vk and Vs, the tetrad between {Vi, Vk}
and {Vj, Vs} vanishes."""
departure = """Vk and Vs must be well correlated with the pair, because a weak witness always passes,
and the tetrad must vanish with the two in either place. Two columns are pure without a test: revision
finds any correlation of their errors."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WITH collect(cluster) AS clusters
WITH clusters, COLLECT { MATCH (v:Latent {run: $run}) RETURN v.id } AS latents
UNWIND clusters AS cluster
WITH cluster, cluster.args AS C, latents
WHERE size(C) = 2
RETURN [['pure'] + C] AS conclude,
       [cluster.key] AS premises,
       CASE WHEN any(id IN C WHERE id IN latents)
            THEN [{test: 'rank', left: [C[0], 'some other'], right: [C[1], 'some other'],
                   at_most: 1, level: 'cluster'}]
            ELSE [] END AS holds
