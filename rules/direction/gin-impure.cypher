/*
id = "gin-impure"
cites = "Proposition 6, Rule 7"
stage = "orient"
ask_first = "fails"
leeway = 0.5
says = """Of two adjacent variables with common neighbours, a causes b when, given at most two of
those neighbours, GIN holds from a to b and fails from b to a, and the arrow beats each rival story."""
departure = """Rule 7 allows any set of common neighbours in the cluster. This tries those of up to two,
in the cluster or not, as larger sets leave the test no power. The order and the rivals are judged
together with two of the neighbours. The rest is as in gin-pure."""
*/
MATCH (a:Variable {run: $run})-[e:ADJACENT]-(b)-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(a)
WHERE coalesce(c.role, '') <> 'item'
  AND NOT EXISTS { MATCH (:Fact {run: $run, key: 'pieces' + substring(e.fact, size('edge'))}) }
WITH a, e, b, collect(c.id) AS common
UNWIND reduce(sets = [[]], c IN common | sets + [s IN sets WHERE size(s) < 2 | s + [c]]) AS given
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, among: common, margins: $lead + 1},
        {test: 'bend', cause: a.id, effect: b.id, among: common},
        {test: 'hidden-cause', cause: a.id, effect: b.id, among: common},
        {test: 'subgroup', cause: a.id, effect: b.id, among: common},
        {test: 'odd-rows', cause: a.id, effect: b.id, among: common},
        {test: 'shared-scale', cause: a.id, effect: b.id, among: common},
        {test: 'distorted-scale', cause: a.id, effect: b.id, among: common},
        {test: 'gin', cause: b.id, effect: a.id, given: given, level: 'gin-fails'}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id, given: given},
        {test: 'straight', pair: [a.id, b.id]}] AS holds,
       CASE $lead WHEN 0 THEN ['direction'] ELSE [] END AS claims
