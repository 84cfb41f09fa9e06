/*
id = "mark-kin"
cites = "Beyond the paper"
beyond_paper = true
stage = "factors"
priority = 1
says = """Where the latents fall into families that are close within and far apart, each family is
one broad factor, named after its most central latent. The user's count of factors overrules
this."""
*/
MATCH (kin:Fact {run: $run, kind: 'kin', live: true})
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'expected', live: true}) }
OPTIONAL MATCH (placed:Fact {run: $run, kind: 'broad', live: true})
WITH kin, count(placed) AS marked
WHERE marked = 0
RETURN [['broad', kin.args[0]]] + [v IN kin.args[1..] | ['facet', v, kin.args[0]]] AS conclude,
       [kin.key] AS premises,
       kin.args AS claims
