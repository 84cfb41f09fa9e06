/*
id = "v-structure"
cites = "Algorithm 4, line 2"
stage = "v-structures"
ties = "block"
says = """An edge of a collider points into it, when the collider's ends are clearly independent until it
is given, and the edge passes on what its tail shares with the tail's other neighbours."""
departure = """The independence must hold with no tolerance, and the dependence must be beyond doubt, so
that misfit alone draws no arrow. Where no separating set was recorded, it is nothing or the other
possible causes of one end. Two rivals stand in the way. If a neighbour of the tail is unrelated to
the collider, the edge may be a hidden common cause. If the collider separates the ends, alone or with
their other common neighbours, two paths may cancel, or the four may be two traits in two wordings. Wording
alone can give two items a latent, so the ends of such a collider must be independent given nothing. No
arrow is drawn between pieces of one factor, or into a column whose scale is unlike that of the items beside it."""
*/
MATCH (collider:Fact {run: $run, kind: 'collider', live: true})
MATCH (c:Variable {run: $run, id: collider.args[0]})-[e:ADJACENT]-(tail)
WHERE tail.id IN collider.args
  AND NOT EXISTS { MATCH (:Fact {run: $run, key: 'pieces' + substring(e.fact, size('edge'))}) }
  AND NOT (e.rule = 'release-item' AND EXISTS {
    MATCH (doubt:Fact {run: $run, key: 'unlike(' + c.id + ')'}) WHERE doubt.live
  })
MATCH (c)-[side:CAUSES|ADJACENT|COVARIES]-(other)
WHERE other.id IN collider.args AND other.id <> tail.id
  AND NOT EXISTS { MATCH (c)-[:CAUSES]->(other) }
  AND NOT EXISTS { MATCH (tail)-[:CAUSES|ADJACENT|COVARIES]-(other) }
OPTIONAL MATCH (separated:Fact {run: $run, kind: 'separated', live: true})
WHERE separated.args[..2] = collider.args[1..] AND NOT c.id IN separated.args
WITH collider, c, e, tail, separated,
     [(tail)<-[:CAUSES]-(v) | v.id] + [(tail)-[:ADJACENT]-(v) WHERE v.id <> c.id | v.id] AS near,
     [(other)<-[:CAUSES]-(v) | v.id] + [(other)-[:ADJACENT]-(v) WHERE v.id <> c.id | v.id] AS far,
     [(tail)-[:CAUSES|ADJACENT]-(v) WHERE v.id <> c.id AND coalesce(v.role, '') <> 'item' | v.id] AS ours,
     [(other)-[:CAUSES|ADJACENT]-(v) | v.id] AS theirs
UNWIND CASE WHEN separated IS NULL THEN [[], near, far] ELSE [separated.args[2..]] END AS given
WITH collider, c, e, tail, near, given, [v IN ours WHERE v IN theirs] AS corners
WHERE size(given) = 0 OR NOT c:Latent OR COUNT { MATCH (c)-[:CAUSES]->(:Measured) } <> 2
RETURN [['arrow', tail.id, c.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact, collider.key] AS premises,
       [{test: 'independent', pair: collider.args[1..], given: given,
         level: 'collider-independence'}] AS holds,
       [others IN [given, [], corners]
        | {test: 'independent', pair: collider.args[1..], given: others + [c.id], level: 'sure-dependence'}]
       + [v IN near | {test: 'independent', pair: [v, c.id], given: [], level: 'separation'}] AS fails,
       [e.fact] AS claims,
       0 AS score
