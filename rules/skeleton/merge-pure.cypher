/*
id = "merge-pure"
cites = "Proposition 3, Rule 1"
stage = "merge"
priority = 1
says = "Two families that a pure cluster joins share a latent when their mixed tetrads vanish."
departure = """The most correlated families merge first, and each union is tested afresh, because a
weak variable passes with anything and chaining pairs would collapse neighbouring latents. A family
stops at sixteen: the rest join its latent in the next round, all at once."""
*/
MATCH (family:Fact {run: $run, kind: 'family', live: true})
MATCH (family)-[:MEMBER]->()<-[:MEMBER]-(pure)
WHERE pure.kind = 'pure'
WITH pure, collect(DISTINCT family) AS joined
WHERE size(joined) = 2
UNWIND joined AS one
UNWIND joined AS other
WITH pure, one, other
WHERE one.key < other.key AND size(one.args) + size(other.args) <= 16
WITH one, other, min(pure.key) AS pure
RETURN [['family'] + one.args + other.args] AS conclude,
       [one.key, other.key] AS withdraw,
       [one.key, other.key, pure] AS premises,
       [{test: 'one-parent', one: one.args, other: other.args}] AS holds,
       [one.key, other.key] AS claims
