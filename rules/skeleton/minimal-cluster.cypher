/*
id = "minimal-cluster"
cites = "Proposition 1; Algorithm 2"
stage = "clusters"
says = """A set C of active variables is a minimal cluster when every tetrad between it and the other
active variables vanishes, which is to say that their covariances have rank 1, and no subset does so."""
departure = """One rank test against the nearest witnesses stands for all the tetrads, so that false
rejections do not pile up. Columns must be correlated, or their tetrads vanish trivially. Clusters may
overlap, as in Example 2. Only the sets that a screen offers are tried, and a set waits while a subset
of three or more is on offer. Under misfit, weakly correlated latents cannot be tested."""
*/
MATCH (near:Fact {run: $run, kind: 'near', live: true})
WITH collect(near) AS offered, collect(CASE WHEN size(near.args) > 2 THEN near.args END) AS larger
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'cluster', live: true}) }
WITH offered, larger, COLLECT { MATCH (v:Latent {run: $run}) RETURN v.id } AS latents
UNWIND offered AS near
WITH near, near.args AS C, larger, latents
WHERE size(C) = 2 OR none(S IN larger WHERE size(S) < size(C) AND all(v IN S WHERE v IN C))
RETURN [['cluster'] + C] AS conclude,
       [near.key] AS premises,
       [{test: 'rank', left: C, right: ['all others'], at_most: 1, level: 'cluster'}] AS holds,
       CASE WHEN any(id IN C WHERE id IN latents) THEN []
            ELSE [{test: 'uncorrelated', pair: C}] END AS fails
