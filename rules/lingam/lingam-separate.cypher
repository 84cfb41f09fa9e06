/*
id = "lingam-separate"
cites = "Spirtes, Glymour and Scheines (2000), PC"
beyond_paper = true
stage = "lingam-separate"
says = """An edge that got no direction may be due to a wrong order. It goes when its ends are
unrelated given nothing, or given one end's other neighbours less at most one that they share."""
*/
MATCH (a:Variable {run: $run})-[e:ADJACENT]-(b)
WITH a, e, b,
     [(a)-[:CAUSES|ADJACENT]-(c) WHERE c.id <> b.id | c.id] AS own,
     [(a)-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(b) | c.id] AS shared
UNWIND [[], own] + [left IN shared | [c IN own WHERE c <> left]] AS given
RETURN [['separated', a.id, b.id] + given] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'unrelated', pair: [a.id, b.id], given: given}] AS holds,
       [a.id, b.id] AS claims
