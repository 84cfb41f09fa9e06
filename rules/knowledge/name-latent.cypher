/*
id = "name-latent"
cites = "Background knowledge"
beyond_paper = true
stage = "name"
says = "A stated name goes to the latent that lies nearest to all of its items."
*/
MATCH (anchors:Fact {run: $run, kind: 'anchors', live: true})
UNWIND anchors.args[1..] AS item
MATCH path = (:Measured {run: $run, id: item})-[:CAUSES|ADJACENT*1..3]-(latent:Latent)
WHERE all(v IN nodes(path)[1..] WHERE v:Latent)
WITH anchors, latent, item, min(length(path)) AS steps
WITH anchors, latent, count(item) * 100 - sum(steps * steps) AS nearness
RETURN [['named', anchors.args[0], latent.id], ['fixed', latent.id]] AS conclude,
       [anchors.key, ['latent', latent.id]] AS premises,
       [anchors.key, latent.id] AS claims,
       toFloat(nearness) / size(anchors.args[1..]) AS score
