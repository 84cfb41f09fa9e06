/*
id = "pure-cluster"
cites = "Proposition 2"
stage = "purity"
priority = 1
says = "A cluster of two is pure when a tetrad with its members on opposite sides vanishes."
departure = """Only witnesses that are well correlated with the pair count, because a weak one always
passes. Two measured variables are pure without a test: they can have no edge between them."""
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
WHERE size(cluster.args) = 2
RETURN [['pure'] + cluster.args] AS conclude,
       [cluster.key] AS premises,
       CASE WHEN EXISTS { MATCH (cluster)-[:MEMBER]->(:Latent) }
            THEN [{test: 'purity', pair: cluster.args}] ELSE [] END AS holds
