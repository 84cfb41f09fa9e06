/*
id = "lingam-collider"
cites = "Verma and Pearl (1990), v-structures"
beyond_paper = true
stage = "lingam-follow"
says = """If c causes b, and an earlier neighbour a of b is unrelated to c until b is given, then a
causes b too."""
*/
MATCH (placed:Fact {run: $run, kind: 'placed', live: true})
MATCH (a)-[e:ADJACENT]-(b:Variable {run: $run, id: placed.args[0]})<-[into:CAUSES]-(c)
WHERE a.id IN placed.args AND NOT EXISTS { MATCH (c)-[:CAUSES|ADJACENT]-(a) }
WITH placed, a, e, b, c, into, [d IN placed.args[1..] WHERE NOT d IN [a.id, c.id]] AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact, into.fact, placed.key] AS premises,
       [{test: 'unrelated', pair: [a.id, c.id], given: given}] AS holds,
       [{test: 'unrelated', pair: [a.id, c.id], given: given + [b.id]}] AS fails
