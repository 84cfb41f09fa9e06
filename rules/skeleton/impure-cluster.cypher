/*
id = "impure-cluster"
cites = "Proposition 2"
stage = "purity"
says = """A minimal cluster is impure when it has three members or more, or when no tetrad that sets its
two members on opposite sides vanishes."""
departure = "Only a cluster that holds a latent can be impure."
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WITH cluster, cluster.args AS C
WHERE any(id IN C WHERE EXISTS { MATCH (:Latent {run: $run, id: id}) })
RETURN [['impure'] + C] AS conclude,
       [cluster.key] AS premises,
       CASE WHEN size(C) = 2
            THEN [{test: 'rank', left: [C[0], 'some other'], right: [C[1], 'some other'],
                   at_most: 1, level: 'cluster'}]
            ELSE [] END AS fails
