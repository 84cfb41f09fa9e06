// Where there are latents, a column is only ever the effect of one (Definition 1).
MATCH (column:Measured {run: $run})-[e:CAUSES|ADJACENT]-(other)
WHERE (type(e) = 'ADJACENT' OR startNode(e) = column) AND EXISTS { MATCH (:Latent {run: $run}) }
RETURN column.name AS column, e.rule AS rule
