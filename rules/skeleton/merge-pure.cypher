/*
id = "merge-pure"
cites = "Proposition 3, Rule 1"
stage = "merge"
priority = 1
says = "Two families that a pure cluster joins share a latent when their mixed tetrads vanish."
departure = """The most correlated families merge first, and each union is tested afresh, because a
weak variable passes with anything and chaining pairs would collapse neighbouring latents."""
*/
MATCH (pure:Fact {run: $run, kind: 'pure', live: true})
MATCH (pure)-[:MEMBER]->()<-[:MEMBER]-(one)
WHERE one.kind = 'family' AND pure.args[0] IN one.args AND NOT pure.args[1] IN one.args
MATCH (pure)-[:MEMBER]->()<-[:MEMBER]-(other)
WHERE other.kind = 'family' AND pure.args[1] IN other.args
RETURN [['family'] + one.args + other.args] AS conclude,
       [one.key, other.key] AS withdraw,
       [one.key, other.key, pure.key] AS premises,
       [{test: 'one-parent', one: CASE WHEN one.key < other.key THEN one.args ELSE other.args END,
         other: CASE WHEN one.key < other.key THEN other.args ELSE one.args END}] AS holds,
       [one.key, other.key] AS claims
