/*
id = "lingam-separate"
cites = "Spirtes, Glymour and Scheines (2000), PC"
beyond_paper = true
stage = "lingam-separate"
says = """Around an edge that got no direction, the order may be wrong and some edges indirect. One
goes when its ends are unrelated given nothing, or given one end's other possible causes, less at
most one that both ends are adjacent to."""
*/
MATCH (a:Variable {run: $run})
WHERE EXISTS { MATCH (a)-[:ADJACENT]-() }
WITH a, [(a)<-[e:CAUSES]-(c) | [c.id, e.fact]] + [(a)-[e:ADJACENT]-(c) | [c.id, e.fact]] AS sides
UNWIND sides AS side
MATCH (b:Variable {run: $run, id: side[0]})
WITH a, b, side[1] AS edge,
     [other IN sides WHERE other[0] <> b.id | other[0]] AS own,
     [(b)-[:CAUSES|ADJACENT]-(c) | c.id] AS near
UNWIND [[], own] + [shared IN own WHERE shared IN near | [c IN own WHERE c <> shared]] AS given
RETURN [edge] AS withdraw,
       [edge] AS premises,
       [{test: 'unrelated', pair: [a.id, b.id], given: given}] AS holds,
       [a.id, b.id] AS claims
