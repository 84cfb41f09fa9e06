/*
id = "impure-cluster"
cites = "Proposition 2"
stage = "purity"
says = """A minimal cluster is impure when it has three members or more, or when no tetrad that sets its
two members on opposite sides vanishes."""
departure = "Only a cluster that holds a latent can be impure."
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WITH collect(cluster) AS clusters
WITH clusters, COLLECT { MATCH (v:Latent {run: $run}) RETURN v.id } AS latents
UNWIND clusters AS cluster
WITH cluster, cluster.args AS C, latents
WHERE any(id IN C WHERE id IN latents)
RETURN [['impure'] + C] AS conclude,
       [cluster.key] AS premises,
       CASE WHEN size(C) = 2
            THEN [{test: 'rank', left: [C[0], 'some other'], right: [C[1], 'some other'],
                   at_most: 1, level: 'cluster'}]
            ELSE [] END AS fails
