/*
id = "absorb-doublet"
cites = "Beyond the paper"
beyond_paper = true
stage = "doublets"
says = """A latent of two items that hangs closely on a scale of three items or more says no more
than that their errors are correlated. They join that scale, with a covariance. Under misfit they also
do if it has a single item, and would be no scale without them."""
*/
MATCH (hangs:Fact {run: $run, kind: 'hangs', live: true})
WHERE hangs.value >= $doublet_correlation
MATCH (doublet:Latent {run: $run, id: hangs.args[0]})-[link:CAUSES|ADJACENT]-(scale:Latent)
WHERE COUNT { MATCH (doublet)-[:CAUSES|ADJACENT|COVARIES]-() } = 3
MATCH (doublet)-[e:CAUSES]->(item:Measured)
WITH hangs, doublet, scale, link, collect(e.fact) AS loadings, collect(item.id) AS items
WHERE size(items) = 2
WITH hangs, doublet, scale, link, loadings, items,
     size([(scale)-[own:CAUSES]->(v:Measured) WHERE NOT v.id IN items AND own.rule <> 'revise-load' | v]) AS others
WHERE others > 2 OR (others = 1 AND EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) })
WITH hangs, scale, items, loadings + [link.fact, ['latent', doublet.id]] AS gone
RETURN [['covariance'] + items] + [x IN items | ['arrow', scale.id, x]] AS conclude,
       gone AS withdraw,
       gone + [hangs.key] AS premises
