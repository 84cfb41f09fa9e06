/*
id = "lingam-chain"
cites = "Meek (1995), rule 1"
beyond_paper = true
stage = "lingam-follow"
says = """If c causes a, and a later neighbour b of a is related to c, but not once a is given, then
a causes b."""
*/
MATCH (placed:Fact {run: $run, kind: 'placed', live: true})
MATCH (b:Variable {run: $run, id: placed.args[0]})-[e:ADJACENT]-(a)<-[into:CAUSES]-(c)
WHERE a.id IN placed.args AND NOT EXISTS { MATCH (c)-[:CAUSES|ADJACENT]-(b) }
WITH placed, a, e, b, c, into,
     [(b)-[:CAUSES|ADJACENT]-(d) WHERE d.id IN placed.args AND d.id <> a.id | d.id] AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact, into.fact, placed.key] AS premises,
       [{test: 'unrelated', pair: [c.id, b.id], given: given + [a.id]}] AS holds,
       [{test: 'unrelated', pair: [c.id, b.id], given: given}] AS fails
