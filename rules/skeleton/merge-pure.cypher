/*
id = "merge-pure"
cites = "Proposition 3, Rule 1"
stage = "merge"
priority = 1
says = """Pure clusters C1 and C2 share a latent when, for Vi and Vj in C1 and Vk and Vs in C2, the tetrad
between {Vi, Vk} and {Vj, Vs} vanishes: both stand on both sides, and the rank is 1."""
departure = """The clusters are families that grow from single variables, and only two that a pure pair
joins are tried. The most correlated merge first, and each union of three or more is tested afresh, with the other
variables as further witnesses: a weak variable passes with anything, and chaining pairs would collapse
neighbouring latents. A family stops at `largest-family`, and the rest join its latent by Rule 4."""
*/
UNWIND ['family', 'pure'] AS kind
MATCH (fact:Fact {run: $run, kind: kind, live: true})
UNWIND fact.args AS member
WITH member, collect(CASE kind WHEN 'family' THEN fact END) AS families,
     collect(CASE kind WHEN 'pure' THEN fact.key END) AS pairs
UNWIND pairs AS pure
UNWIND families AS family
WITH pure, collect(DISTINCT family) AS joined
WHERE size(joined) = 2
UNWIND joined AS one
UNWIND joined AS other
WITH pure, one, other
WHERE one.key < other.key AND size(one.args) + size(other.args) <= $largest_family
WITH one, other, min(pure) AS pure
// Two lone members have passed this very test, to become a cluster.
OPTIONAL MATCH (near:Fact {run: $run, key: 'near' + substring(pure, size('pure'))})
WITH one, other, pure, CASE size(one.args) + size(other.args) WHEN 2 THEN near.value END AS closeness
RETURN [['family'] + one.args + other.args] AS conclude,
       [one.key, other.key] AS withdraw,
       [one.key, other.key, pure] AS premises,
       CASE WHEN closeness IS NULL
            THEN [{test: 'rank', left: [one.args, other.args], right: [one.args, other.args, 'all others'],
                   at_most: 1, level: 'cluster'}]
            ELSE [] END AS holds,
       closeness AS score,
       [one.key, other.key] AS claims
