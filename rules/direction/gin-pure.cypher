/*
id = "gin-pure"
cites = "Proposition 6, Rule 6"
stage = "orient"
ask_first = "fails"
leeway = 0.5
says = """Of two adjacent variables with no common neighbour, a causes b when GIN holds from a to b
and fails from b to a, and the arrow beats each rival story."""
departure = """Rule 6 directs a whole pure cluster when GIN agrees for every member. This directs each
edge alone, so that a member with Gaussian noise does not hold up the others, and an end may be a
column that is no item. GIN is tested on the third and fourth cumulants of all the surrogates. The
lead of the causal order ranks the arrows: the overwhelming ones are drawn at once, then those with
half the best lead, and Meek's rules follow each batch. The rivals and the check of the items are not in the paper.
Pieces of one factor get no arrow."""
*/
MATCH (a:Variable {run: $run})-[e:ADJACENT]-(b)
WHERE NOT EXISTS { MATCH (:Fact {run: $run, key: 'pieces' + substring(e.fact, size('edge'))}) }
  AND NOT EXISTS {
  MATCH (a)-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(b) WHERE coalesce(c.role, '') <> 'item'
}
RETURN [['arrow', a.id, b.id]] AS conclude,
       [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, margins: $lead + 1},
        {test: 'bend', cause: a.id, effect: b.id},
        {test: 'hidden-cause', cause: a.id, effect: b.id},
        {test: 'subgroup', cause: a.id, effect: b.id},
        {test: 'odd-rows', cause: a.id, effect: b.id},
        {test: 'shared-scale', cause: a.id, effect: b.id},
        {test: 'distorted-scale', cause: a.id, effect: b.id},
        {test: 'gin', cause: b.id, effect: a.id, level: 'gin-fails'}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id}, {test: 'straight', pair: [a.id, b.id]}] AS holds,
       CASE $lead WHEN 0 THEN ['direction'] ELSE [] END AS claims
