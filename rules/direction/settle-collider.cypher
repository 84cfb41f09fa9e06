/*
id = "settle-collider"
cites = "Dor and Tarsi (1992); Algorithm 4, line 2"
beyond_paper = true
stage = "settle"
says = """A ring with no chord has a collider somewhere, and two colliders may contradict each other. The
revisions have then chosen the order that fits. Its colliders are recorded, and those that it lacks
go, so that no arrow can contradict the fit."""
*/
MATCH (sign:Fact {run: $run, kind: 'misread', live: true})
OPTIONAL MATCH (stated:Fact {run: $run, key: 'collider' + substring(sign.key, size('misread'))})
WHERE stated.live
RETURN CASE WHEN stated IS NULL THEN [['collider'] + sign.args] ELSE [] END AS conclude,
       [key IN [stated.key] WHERE key IS NOT NULL] AS withdraw,
       [sign.key] AS premises
