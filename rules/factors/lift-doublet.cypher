/*
id = "lift-doublet"
cites = "Beyond the paper"
beyond_paper = true
stage = "doublets"
says = """Among four items, correlated errors for one pair fit much as they would for the other. Under
misfit, the pair gets a facet instead, which treats both alike, if that fits as well."""
*/
MATCH (misfit:Fact {run: $run, kind: 'misfit', live: true})
MATCH (a:Measured {run: $run})-[tie:COVARIES]->(b:Measured)
MATCH (a)<-[first:CAUSES]-(scale:Latent)-[second:CAUSES]->(b)
WHERE COUNT { MATCH (scale)-[own:CAUSES]->(:Measured) WHERE own.rule <> 'revise-load' } = 4
WITH misfit, scale, [tie.fact, first.fact, second.fact] AS gone,
     [['latent', '?'], ['edge', scale.id, '?'], ['arrow', '?', a.id], ['arrow', '?', b.id]] AS add
RETURN add + [['facet', '?', scale.id]] AS conclude,
       gone AS withdraw,
       gone + [misfit.key] AS premises,
       [{test: 'revised-fits', add: add, remove: gone, level: 'tie'}] AS holds,
       [scale.id] AS claims
