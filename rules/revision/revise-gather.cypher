/*
id = "revise-gather"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """Four or more variables that are densely joined get a new latent between them, in place of all
or all but one of their edges, when that simpler graph fits as well. Under misfit this is not tried,
as one of so many layouts would fit by accident. If the latent frees an item of a further parent, a
graph of the same size will do."""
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
     collect([(v)-[e:CAUSES|ADJACENT]->(other) WHERE other.id IN members | e.fact]) AS own,
     count(CASE v.role WHEN 'item' THEN v END) AS items
WITH members, items, [['latent', '?']] + spokes AS add, reduce(every = [], one IN own | every + one) AS edges
UNWIND edges + [''] AS spared
WITH members, items, add, spared, [e IN edges WHERE e <> spared] AS gone
WHERE size(gone) > size(members)
   OR (size(gone) = size(members) AND items = 1 AND spared STARTS WITH 'edge')
RETURN add AS conclude,
       gone AS withdraw,
       gone AS premises,
       [{test: 'revised-fits', add: add, remove: gone, level: CASE WHEN size(gone) > size(members)
         THEN 'new-layout' ELSE 'near-tie' END}] AS holds,
       members AS claims
