/*
id = "one-parent-only"
cites = "Our scoring manual: simple structure"
beyond_paper = true
stage = "shield"
says = "A column with several parents loses the one that the fit misses least."
*/
MATCH (column:Measured {run: $run})<-[e:CAUSES]-(latent)
WHERE COUNT { MATCH (column)<-[:CAUSES]-() } > 1
RETURN [e.fact] AS withdraw,
       [e.fact] AS premises,
       [{test: 'revised-fits', remove: [e.fact]}] AS fails,
       [column.id] AS claims
