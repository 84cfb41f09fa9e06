/*
id = "forbid-arrow"
cites = "Background knowledge"
beyond_paper = true
stage = "knowledge"
says = "An arrow that is forbidden, or would point to an earlier tier, is ruled out."
*/
UNWIND ['forbids', 'follows'] AS kind
MATCH (stated:Fact {run: $run, kind: kind, live: true})
MATCH (source:Fact {run: $run, kind: 'named', live: true})
WHERE source.args[0] = stated.args[0]
OPTIONAL MATCH (target:Fact {run: $run, kind: 'named', live: true})
WHERE target.args[0] = stated.args[1]
MATCH (b:Variable {run: $run, id: coalesce(target.args[1], stated.args[1])})
RETURN [['forbidden', source.args[1], b.id]] AS conclude,
       [k IN [stated.key, source.key, target.key] WHERE k IS NOT NULL] AS premises
