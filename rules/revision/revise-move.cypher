/*
id = "revise-move"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = "A variable moves to another latent when the graph then fits better."
*/
MATCH (strain:Fact {run: $run, kind: 'strain', live: true})
UNWIND [strain.args, reverse(strain.args)] AS ends
MATCH (new:Latent {run: $run, id: ends[0]})
MATCH (moved:Variable {run: $run, id: ends[1]})-[e:CAUSES|ADJACENT]-(old:Latent)
WHERE moved:Measured OR EXISTS {
  MATCH path = (old)-[:ADJACENT*1..3]-(new) WHERE NOT moved IN nodes(path)
}
WITH strain, new, moved, old, e,
     [[CASE WHEN moved:Latent THEN 'edge' ELSE 'arrow' END, new.id, moved.id]] AS add
RETURN add AS conclude,
       [e.fact] AS withdraw,
       [strain.key, ['latent', new.id]] AS premises,
       [{test: 'present-fits', add: add, remove: [e.fact],
         among: CASE WHEN moved:Latent THEN 'ends' ELSE 'ties' END}] AS fails,
       [new.id, moved.id, old.id] AS claims
