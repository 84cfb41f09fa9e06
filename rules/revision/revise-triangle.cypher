/*
id = "revise-triangle"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """Two variables that are not items, and have a common neighbour, get an edge when the fit
strains for it and the likelihood ratio bears that out."""
*/
MATCH (strain:Fact {run: $run, kind: 'strain', live: true})
MATCH (target:Variable {run: $run, id: strain.args[1]})
WHERE coalesce(target.role, '') <> 'item'
WITH strain
MATCH (a:Variable {run: $run, id: strain.args[0]})-[:CAUSES|ADJACENT]-(c)-[:CAUSES|ADJACENT]-(b)
WHERE b.id = strain.args[1] AND coalesce(a.role, 'unknown') = 'unknown' AND coalesce(c.role, '') <> 'item'
WITH strain, c, [['edge'] + strain.args] AS add
RETURN add AS conclude,
       [strain.key] AS premises,
       [{test: 'present-fits', add: add, level: 'closing-edge'}] AS fails,
       strain.args + [c.id] AS claims
