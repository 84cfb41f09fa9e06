/*
id = "reveal-path"
cites = "Beyond the paper; Proposition 6 for two columns"
beyond_paper = true
stage = "roles"
ask_first = "fails"
says = """Of two items of one latent with correlated errors, one causes the other when the shapes of
the distributions say so, as in `reveal-cause`. The two graphs have the same covariances. Under
misfit this is not tried."""
*/
MATCH (covariance:Fact {run: $run, kind: 'covariance', live: true})
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) }
UNWIND [covariance.args, [covariance.args[1], covariance.args[0]]] AS ends
MATCH (a:Measured {run: $run, id: ends[0]})<-[:CAUSES]-(latent:Latent)-[:CAUSES]->(b)
WHERE b.id = ends[1] AND all(v IN [a, b] WHERE v.role = 'item')
  AND COUNT { MATCH (a)-[:CAUSES|COVARIES]-() } + COUNT { MATCH (b)-[:CAUSES|COVARIES]-() } = 4
  AND NOT EXISTS { MATCH (kept:Fact {run: $run, kind: 'fixed', live: true}) WHERE kept.args[1] IN ends }
RETURN [['free', a.id], ['free', b.id], ['edge'] + ends] AS conclude,
       [covariance.key] AS withdraw,
       [covariance.key] AS premises,
       [{test: 'order', cause: a.id, effect: b.id, among: [latent.id], margins: 5},
        {test: 'gin', cause: b.id, effect: a.id, given: [latent.id], level: 'gin-fails'}]
       + [rival IN ['bend', 'hidden-cause', 'subgroup', 'odd-rows', 'shared-scale', 'distorted-scale']
          | {test: rival, cause: a.id, effect: b.id, among: [latent.id]}] AS fails,
       [{test: 'gin', cause: a.id, effect: b.id, given: [latent.id]}] AS holds
