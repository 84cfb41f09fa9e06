/*
id = "square-collider"
cites = "Algorithm 4, line 2"
stage = "prepare"
says = """Four edges in a ring with no chord have a collider somewhere. It is the corner whose two
neighbours are independent given the opposite corner, and dependent once it is given too."""
departure = "Revisions can close such a ring without recording a separating set for find-collider."
*/
MATCH (c:Variable {run: $run})
WHERE COUNT { MATCH (c)-[:ADJACENT]-() } > 1
MATCH (c)-[left:ADJACENT]-(a)-[:CAUSES|ADJACENT]-(d)
WHERE d.id <> c.id AND coalesce(d.role, '') <> 'item'
WITH c, left, a, d
MATCH (d)-[:CAUSES|ADJACENT]-(b)
WHERE a.id < b.id
MATCH (c)-[right:ADJACENT]-(b)
WHERE NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT|COVARIES]-(b) }
  AND NOT EXISTS { MATCH (c)-[:CAUSES|ADJACENT|COVARIES]-(d) }
  AND NOT EXISTS {
    MATCH (known:Fact {run: $run, kind: 'collider', live: true})
    WHERE all(v IN known.args WHERE v IN [a.id, b.id, c.id, d.id])
  }
RETURN [['collider', c.id, a.id, b.id]] AS conclude,
       [left.fact, right.fact] AS premises,
       [{test: 'independent', pair: [a.id, b.id], given: [d.id]}] AS holds,
       [{test: 'independent', pair: [a.id, b.id], given: [c.id, d.id]}] AS fails,
       [a.id, b.id, c.id, d.id] AS claims
