/*
id = "lingam-collider"
cites = "Verma and Pearl (1990), v-structures"
beyond_paper = true
stage = "lingam-follow"
ties = "block"
says = "If a causes b, and b's neighbour c is unrelated to a until b is given, then c causes b too."
departure = "Both tests are also given the other possible causes of c."
*/
MATCH (c:Variable {run: $run})-[e:ADJACENT]-(b)<-[into:CAUSES]-(a)
WHERE NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-(c) }
WITH a, into, b, e, c,
     [(c)<-[:CAUSES]-(d) | d.id] + [(c)-[:ADJACENT]-(d) WHERE d.id <> b.id | d.id] AS given
RETURN [['arrow', c.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact, into.fact] AS premises,
       [{test: 'unrelated', pair: [a.id, c.id], given: given}] AS holds,
       [{test: 'unrelated', pair: [a.id, c.id], given: given + [b.id], strictly: true}] AS fails,
       [e.fact] AS claims,
       0 AS score
