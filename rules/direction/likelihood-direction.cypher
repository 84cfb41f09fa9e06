/*
id = "likelihood-direction"
cites = "Beyond the paper; after Hyvarinen and Smith (2013)"
beyond_paper = true
stage = "orient"
ask_first = "fails"
says = """When GIN holds from a to b, and the orders that put a first explain the latents'
non-Gaussianity decisively better, a causes b."""
*/
MATCH (a:Latent {run: $run})-[e:ADJACENT]-(b)
WITH a, e, b, [(a)-[:CAUSES|ADJACENT]-(c:Latent)-[:CAUSES|ADJACENT]-(b) | c.id] AS common
UNWIND reduce(sets = [[]], c IN common | sets + [s IN sets WHERE size(s) < 2 | s + [c]]) AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, among: common, margins: $lead + 2}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id, given: given}] AS holds,
       [CASE $lead WHEN 0 THEN 'direction' ELSE e.fact END] AS claims
