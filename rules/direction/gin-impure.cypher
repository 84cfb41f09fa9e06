/*
id = "gin-impure"
cites = "Proposition 6, Rule 7"
stage = "orient"
ask_first = "fails"
says = """Of two latents with common neighbours, a causes b when, given some of those neighbours, GIN
holds from a to b and fails from b to a."""
departure = """The likelihood of the causal orders must favour it too. After the overwhelming arrows,
one is drawn at a time, the best supported first, and Meek's rules follow each."""
*/
MATCH (a:Latent {run: $run})-[e:ADJACENT]-(b)-[:CAUSES|ADJACENT]-(c:Latent)-[:CAUSES|ADJACENT]-(a)
WITH a, e, b, collect(c.id) AS common
UNWIND reduce(sets = [[]], c IN common | sets + [s IN sets WHERE size(s) < 2 | s + [c]]) AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, among: common, margins: $lead + 1},
        {test: 'gin', cause: b.id, effect: a.id, given: given, strictly: true}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id, given: given}] AS holds,
       [CASE $lead WHEN 0 THEN 'direction' ELSE e.fact END] AS claims
