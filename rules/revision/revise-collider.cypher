/*
id = "revise-collider"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """An edge of a triangle goes when a collider at the third corner, or at all such corners,
fits as well."""
departure = "Under misfit one of so many would fit by accident, so only the arrow of a cause may go."
*/
MATCH (faint:Fact {run: $run, kind: 'faint', live: true})
MATCH (:Variable {run: $run, id: faint.args[0]})-[e:CAUSES|ADJACENT]-(far)
WHERE far.id = faint.args[1]
WITH startNode(e) AS a, e, endNode(e) AS b
WHERE a.role = 'cause'
   OR (type(e) = 'ADJACENT' AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) })
MATCH (b)-[:ADJACENT]-(c)-[side:CAUSES|ADJACENT]-(a)
WHERE a.role = 'cause' OR type(side) = 'ADJACENT'
WITH a, e, b, collect(c.id) AS common
UNWIND [c IN common | [c]] + CASE WHEN size(common) > 1 THEN [common] ELSE [] END AS corners
WITH a, e, b, common, corners, [c IN corners | ['collider', c, a.id, b.id]] AS add
RETURN add + [['separated', a.id, b.id] + [v IN common WHERE NOT v IN corners]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'revised-fits', add: add, remove: [e.fact], level: 'kept-edge'}] AS holds,
       common + [a.id, b.id] AS claims
