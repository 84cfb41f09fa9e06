/*
id = "obey-prohibition"
cites = "Background knowledge"
beyond_paper = true
stage = "knowledge"
says = """An edge whose one direction is ruled out takes the other. It goes if both are ruled out, or
if it leads to a measured variable."""
*/
MATCH (forbidden:Fact {run: $run, kind: 'forbidden', live: true})
MATCH (a:Latent {run: $run, id: forbidden.args[0]})
MATCH (b:Variable {run: $run, id: forbidden.args[1]})
OPTIONAL MATCH (reversed:Fact {run: $run, key: 'forbidden(' + b.id + ',' + a.id + ')'})
OPTIONAL MATCH (a)-[e:CAUSES|ADJACENT]-(b)
WITH forbidden, reversed, a, b, e, b:Measured OR reversed IS NOT NULL AS neither
WHERE neither OR type(e) = 'ADJACENT'
RETURN CASE WHEN neither THEN [['unlinked', a.id, b.id]]
            ELSE [['arrow', b.id, a.id], ['fixed', b.id, a.id]] END AS conclude,
       [k IN [e.fact] WHERE k IS NOT NULL] AS withdraw,
       [k IN [forbidden.key, reversed.key, e.fact] WHERE k IS NOT NULL] AS premises
