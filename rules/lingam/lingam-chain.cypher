/*
id = "lingam-chain"
cites = "Meek (1995), rule 1"
beyond_paper = true
stage = "lingam-follow"
ties = "block"
says = "If a causes b, and b's neighbour c is related to a, but not once b is given, then b causes c."
departure = "Both tests are also given the other possible causes of c."
*/
MATCH (c:Variable {run: $run})-[e:ADJACENT]-(b)<-[into:CAUSES]-(a)
WHERE NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(c) }
WITH a, into, b, e, c,
     [(c)<-[:CAUSES]-(d) | d.id] + [(c)-[:ADJACENT]-(d) WHERE d.id <> b.id | d.id] AS given
RETURN [['arrow', b.id, c.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact, into.fact] AS premises,
       [{test: 'unrelated', pair: [a.id, c.id], given: given + [b.id]}] AS holds,
       [{test: 'unrelated', pair: [a.id, c.id], given: given, strictly: true}] AS fails,
       [e.fact] AS claims,
       0 AS score
