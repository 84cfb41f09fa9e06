/*
id = "mark-domain"
cites = "Beyond the paper"
beyond_paper = true
stage = "factors"
priority = 2
says = """Where two or more latents each stand above facets of their own, and have no items, they
are the broad factors. The user's count of factors overrules this."""
*/
MATCH (hangs:Fact {run: $run, kind: 'hangs', live: true})
WHERE hangs.value >= $least_facet_correlation AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'expected', live: true}) }
MATCH (domain:Latent {run: $run, id: hangs.args[1]})
WHERE NOT EXISTS { MATCH (domain)-[:CAUSES|ADJACENT]-(:Measured) }
WITH domain, collect(hangs.key) AS signs, collect(hangs.args[0]) AS facets
WHERE size(facets) > 1
WITH collect([[domain.id], facets, signs]) AS domains
WHERE size(domains) > 1
UNWIND domains AS one
RETURN [['broad'] + one[0]] + [f IN one[1] | ['facet', f] + one[0]] AS conclude,
       one[2] AS premises,
       one[1] AS claims
