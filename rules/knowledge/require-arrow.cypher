/*
id = "require-arrow"
cites = "Background knowledge"
beyond_paper = true
stage = "knowledge"
says = "A required arrow is drawn, and stays."
*/
MATCH (stated:Fact {run: $run, kind: 'requires', live: true})
MATCH (source:Fact {run: $run, kind: 'named', live: true})
WHERE source.args[0] = stated.args[0]
OPTIONAL MATCH (target:Fact {run: $run, kind: 'named', live: true})
WHERE target.args[0] = stated.args[1]
MATCH (a:Latent {run: $run, id: source.args[1]})
MATCH (b:Variable {run: $run, id: coalesce(target.args[1], stated.args[1])})
OPTIONAL MATCH (a)-[e:ADJACENT]-(b)
RETURN [['arrow', a.id, b.id], ['fixed', a.id, b.id]] AS conclude,
       [k IN [e.fact] WHERE k IS NOT NULL] AS withdraw,
       [k IN [stated.key, source.key, target.key] WHERE k IS NOT NULL] AS premises
