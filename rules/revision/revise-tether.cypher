/*
id = "revise-tether"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """A column with no link but a covariance with one that is no item has an edge instead, which meets
the other's causes head to head. The two graphs fit alike, and only the edge can be given a direction.
Under misfit this is not tried."""
*/
MATCH (covariance:Fact {run: $run, kind: 'covariance', live: true})
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) }
UNWIND covariance.args AS id
MATCH (loose:Measured {run: $run, id: id})-[:COVARIES]-(other)
WHERE loose.role <> 'cause' AND other.role = 'unknown'
  AND COUNT { MATCH (loose)-[:CAUSES|ADJACENT|COVARIES]-() } = 1
WITH covariance, loose, other, [(other)-[:CAUSES|ADJACENT]-(v) | v.id] AS near
UNWIND [near] + [v IN near | [v]] AS parents
WITH covariance, loose, other,
     [['free', loose.id], ['edge', loose.id, other.id]]
     + [v IN parents | ['collider', other.id, loose.id, v]] AS add
RETURN add AS conclude,
       [covariance.key] AS withdraw,
       [covariance.key] AS premises,
       [{test: 'revised-fits', add: add, remove: [covariance.key], level: 'tie'}] AS holds,
       [loose.id, other.id] AS claims
