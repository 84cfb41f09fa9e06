/*
id = "minimal-cluster"
cites = "Proposition 1; Algorithm 2"
stage = "clusters"
says = """A set of active variables is a minimal cluster when all its tetrads against the others
vanish, and those of no subset do."""
departure = """One rank test against the nearest witnesses stands for all the tetrads, so that false
rejections do not pile up. Measured variables must be correlated, or their tetrads vanish trivially.
Clusters may overlap, as in Example 2. A screen offers sets of at most five."""
*/
MATCH (near:Fact {run: $run, kind: 'near', live: true})
WITH near, near.args AS members
WHERE size(members) = 2 OR NOT EXISTS {
  MATCH (near)-[:MEMBER]->()<-[:MEMBER]-(smaller)
  WHERE smaller.kind IN ['near', 'cluster'] AND size(smaller.args) < size(members)
    AND (smaller.kind = 'cluster' OR size(smaller.args) > 2)
    AND all(v IN smaller.args WHERE v IN members)
}
RETURN [['cluster'] + members] AS conclude,
       [near.key] AS premises,
       [{test: 'tetrad', cluster: members}] AS holds,
       CASE WHEN EXISTS { MATCH (near)-[:MEMBER]->(:Latent) } THEN []
            ELSE [{test: 'uncorrelated', pair: members}] END AS fails
