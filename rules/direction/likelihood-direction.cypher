/*
id = "likelihood-direction"
cites = "Beyond the paper; after Hyvarinen and Smith (2013)"
beyond_paper = true
stage = "orient"
ask_first = "fails"
leeway = 0.5
says = """Where GIN holds both ways, given at most two common neighbours, a still causes b when the
orders that put a first explain the non-Gaussianity better, and the arrow beats each rival story."""
departure = """GIN looks for any dependence, and so misses a faint one that the comparison of orders
finds. This rule takes only such edges, and leaves the others to Proposition 6, which draws most of
the arrows of Fig. 1 from 2,000 rows on."""
*/
UNWIND [lead IN [$lead] WHERE lead = 0] AS faint
MATCH (a:Variable {run: $run})-[e:ADJACENT]-(b)
WHERE NOT EXISTS { MATCH (:Fact {run: $run, key: 'pieces' + substring(e.fact, size('edge'))}) }
WITH a, e, b, [(a)-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(b)
               WHERE coalesce(c.role, '') <> 'item' | c.id] AS common
UNWIND reduce(sets = [[]], c IN common | sets + [s IN sets WHERE size(s) < 2 | s + [c]]) AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, among: common}]
       + [rival IN ['bend', 'hidden-cause', 'subgroup', 'odd-rows', 'shared-scale', 'distorted-scale']
          | {test: rival, cause: a.id, effect: b.id, among: common}] AS fails,
       [{test: 'straight', pair: [a.id, b.id]},
        {test: 'gin', cause: a.id, effect: b.id, given: given},
        {test: 'gin', cause: b.id, effect: a.id, given: given, level: 'gin-fails'}] AS holds,
       ['direction'] AS claims
