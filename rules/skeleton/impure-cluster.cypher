/*
id = "impure-cluster"
cites = "Proposition 2"
stage = "purity"
says = "A minimal cluster is impure when it has three members or more, or fails the test of purity."
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE EXISTS { MATCH (cluster)-[:MEMBER]->(:Latent) }
RETURN [['impure'] + cluster.args] AS conclude,
       [cluster.key] AS premises,
       CASE WHEN size(cluster.args) = 2
            THEN [{test: 'purity', pair: cluster.args}] ELSE [] END AS fails
