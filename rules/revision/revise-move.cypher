/*
id = "revise-move"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """A column moves to another latent, or a branch of latents to one nearby, when the graph
then fits better. A latent of two items may be no more than correlated errors, so it gains a second
neighbour only if the fit is clearly better. A factor that the user counted keeps its last two items."""
*/
UNWIND ['drift', 'strain'] AS kind
MATCH (sign:Fact {run: $run, kind: kind, live: true})
UNWIND CASE kind WHEN 'drift' THEN [sign.args] ELSE [sign.args, [sign.args[1], sign.args[0]]] END AS ends
MATCH (new:Variable {run: $run, id: ends[0]})
WHERE coalesce(new.role, 'unknown') = 'unknown'
WITH sign, ends, new
MATCH (moved:Variable {run: $run, id: ends[1]})
WITH sign, new, moved
MATCH (moved)-[e:CAUSES|ADJACENT]-(old)
WHERE coalesce(old.role, 'unknown') = 'unknown' AND coalesce(moved.role, '') <> 'cause' AND CASE WHEN moved.role = 'item' THEN sign.kind = 'drift' AND new:Latent
      ELSE NOT EXISTS { MATCH (old)-[:ADJACENT]-()-[:ADJACENT]-(moved) }
       AND EXISTS { MATCH (old)-[:ADJACENT*1..2]-(n) WHERE n = new }
       AND NOT EXISTS { MATCH (moved)-[:ADJACENT]-(n)-[:ADJACENT]-(new) WHERE n <> old } END
WITH sign, new, moved, old, e
OPTIONAL MATCH (counted:Fact {run: $run, key: 'broad(' + old.id + ')'})
WITH sign, new, moved, old, e, coalesce(counted.live, false) AND moved:Measured AS guarded
WHERE NOT guarded OR COUNT { MATCH (old)-[:CAUSES]->(:Measured) } <> 2
WITH sign, new, moved, old, e, COUNT { MATCH (new)-[:CAUSES]->(:Measured) } AS items,
     COUNT { MATCH (new)-[:ADJACENT]-() } AS neighbours,
     [[CASE moved.role WHEN 'item' THEN 'arrow' ELSE 'edge' END, new.id, moved.id]] AS add
RETURN add AS conclude,
       [e.fact] AS withdraw,
       [sign.key] + CASE WHEN new:Latent THEN [['latent', new.id]] ELSE [] END AS premises,
       [{test: 'present-fits', add: add, remove: [e.fact],
         level: CASE WHEN moved.role = 'item' THEN 'tie' WHEN items = 2 AND neighbours = 1 THEN 'moved-to-doublet'
                ELSE 'moved-branch' END}] AS fails,
       [new.id, moved.id, old.id] AS claims
