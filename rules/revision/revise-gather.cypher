/*
id = "revise-gather"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """Four or more variables that are densely joined get a new latent between them, in place of all
or all but one of their edges, when that simpler graph fits as well. Under misfit this is not tried,
as one of so many layouts would fit by accident."""
*/
OPTIONAL MATCH (misfit:Fact {run: $run, kind: 'misfit', live: true})
WITH count(misfit) AS misfits
WHERE misfits = 0
MATCH (a:Variable {run: $run})-[:ADJACENT]->(b)-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(a)
WHERE coalesce(c.role, '') <> 'cause'
WITH a, b, collect(c.id) AS common
WHERE size(common) > 1
UNWIND common + [a.id, b.id] AS id
WITH a, b, id ORDER BY id
WITH a, b, collect(id) AS members
WITH DISTINCT members
UNWIND members AS id
MATCH (v:Variable {run: $run, id: id})
WITH members, collect([CASE v.role WHEN 'item' THEN 'arrow' ELSE 'edge' END, '?', v.id]) AS spokes,
     collect([(v)-[e:CAUSES|ADJACENT]->(other) WHERE other.id IN members | e.fact]) AS own
WITH members, [['latent', '?']] + spokes AS add, reduce(every = [], one IN own | every + one) AS edges
UNWIND edges + [''] AS spared
WITH members, add, [e IN edges WHERE e <> spared] AS gone
WHERE size(gone) > size(members)
RETURN add AS conclude,
       gone AS withdraw,
       gone AS premises,
       [{test: 'revised-fits', add: add, remove: gone, level: 'new-layout'}] AS holds,
       members AS claims
