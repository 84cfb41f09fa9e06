/*
id = "revise-turn"
cites = "Verma and Pearl (1990), v-structures"
beyond_paper = true
stage = "revise"
says = """Two edges whose far ends are not adjacent come to meet head to head, or cease to, when the
graph then fits clearly better, or fits as well without a covariance of those ends. An item that
turns so is a cause of its latent, and no item."""
*/
UNWIND ['detached', 'strain'] AS kind
MATCH (sign:Fact {run: $run, kind: kind, live: true})
MATCH (target:Variable {run: $run, id: sign.args[1]})
WHERE sign.kind = 'detached' OR coalesce(target.role, '') <> 'item'
WITH sign
MATCH (a:Variable {run: $run, id: sign.args[0]})-[left:CAUSES|ADJACENT]-(c)-[right:CAUSES|ADJACENT]-(b)
WHERE b.id = sign.args[1] AND coalesce(c.role, 'unknown') = 'unknown'
WITH sign, c, [(a)-[e:COVARIES]-(v) WHERE v = b | e.fact] AS covariance,
     [one IN [[a.id, a.role, left.fact], [b.id, b.role, right.fact]] WHERE one[1] = 'item'] AS items,
     CASE WHEN a.id < b.id THEN a.id + ',' + b.id ELSE b.id + ',' + a.id END AS ends
OPTIONAL MATCH (collider:Fact {run: $run, key: 'collider(' + c.id + ',' + ends + ')'})
WHERE collider.live
WITH sign, c, covariance,
     CASE WHEN collider IS NULL THEN [['collider', c.id] + sign.args] ELSE [] END
       + [item IN items | ['free', item[0]]] + [item IN items | ['edge', c.id, item[0]]] AS add,
     covariance + [k IN [collider.key] WHERE k IS NOT NULL] + [item IN items | item[2]] AS gone
RETURN add AS conclude,
       gone AS withdraw,
       [sign.key] AS premises,
       [e IN covariance | {test: 'revised-fits', add: add, remove: gone, level: 'same-fit'}] AS holds,
       CASE WHEN size(covariance) > 0 THEN []
            ELSE [{test: 'present-fits', add: add, remove: gone, level: 'better-fit'}] END AS fails,
       sign.args + [c.id] AS claims
