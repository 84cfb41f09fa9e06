/*
id = "gin-pure"
cites = "Proposition 6, Rule 6"
stage = "orient"
ask_first = "fails"
says = "Of two adjacent latents, a causes b when GIN holds from a to b and fails from b to a."
departure = """The likelihood of the two orders must favour it too. After the overwhelming arrows,
one is drawn at a time, the best supported first, and Meek's rules follow each."""
*/
MATCH (a:Latent {run: $run})-[e:ADJACENT]-(b)
WHERE NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(:Latent)-[:CAUSES|ADJACENT]-(b) }
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, margins: $lead + 1},
        {test: 'gin', cause: b.id, effect: a.id, strictly: true}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id}] AS holds,
       [CASE $lead WHEN 0 THEN 'direction' ELSE e.fact END] AS claims
