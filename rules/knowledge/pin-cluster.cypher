/*
id = "pin-cluster"
cites = "Background knowledge"
beyond_paper = true
stage = "pin"
says = "Items that are stated to belong together get a latent of their own, which they never leave."
*/
MATCH (together:Fact {run: $run, kind: 'together', live: true})
RETURN [['latent', '?'], ['covers', '?'] + together.args]
       + [x IN together.args | ['arrow', '?', x]]
       + [x IN together.args | ['fixed', '?', x]] AS conclude,
       [together.key] AS premises
