/*
id = "revise-drop"
cites = "Beyond the paper"
beyond_paper = true
stage = "revise"
says = """An edge or a covariance that may be faint goes when the graph fits as well without it.
Declared causes keep their covariances, and a factor that the user counted its last two items. A link
of a sketch goes only if the graph also gets shorter."""
departure = """Under misfit an item keeps the latent that it was first given, unless that is its only
parent. Two latents then keep their edge, as others could separate them by accident, unless one is a
facet, they are uncorrelated, or the user has stated causes or tiers."""
*/
MATCH (faint:Fact {run: $run, kind: 'faint', live: true})
MATCH (near:Variable {run: $run, id: faint.args[0]})-[e:CAUSES|ADJACENT|COVARIES]-(far)
WHERE far.id = faint.args[1] AND NOT (type(e) = 'COVARIES' AND coalesce(near.role, '') = 'cause')
WITH startNode(e) AS a, e, endNode(e) AS b
OPTIONAL MATCH (marked:Fact {run: $run, key: 'broad(' + a.id + ')'})
WITH a, e, b, coalesce(marked.live, false) AND b:Measured AS counted
WHERE NOT counted OR COUNT { MATCH (a)-[:CAUSES|ADJACENT]-(:Measured) } > 2
WITH a, e, b, counted, coalesce(b.role, '') = 'item' OR type(e) = 'COVARIES' AS small,
     [(b)-[:CAUSES|ADJACENT]-(n:Latent) | n.id] AS around
WITH a, e, b, counted, small, around, EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) } AS rough
WHERE NOT (rough AND small AND size(around) > 1 AND e.rule IN ['seed-factor', 'revise-split', 'revise-move'])
WITH a, e, b, counted, small, around, e.rule = 'redraw-graph' AND NOT rough AS sketched,
     rough AND a:Latent AND b:Latent AND NOT EXISTS {
  MATCH (facet:Fact {run: $run, kind: 'facet', live: true}) WHERE facet.args[0] IN [a.id, b.id]
} AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'cause', live: true}) }
  AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'tier', live: true}) } AS broad
RETURN [e.fact] AS withdraw,
       [e.fact] AS premises,
       CASE WHEN broad THEN [{test: 'uncorrelated', pair: [a.id, b.id], level: 'separation'}] ELSE [] END +
       [{test: 'revised-fits', remove: [e.fact], level: CASE
           WHEN small AND type(e) = 'CAUSES' AND COUNT { MATCH (b)<-[:CAUSES]-() } = 1 THEN 'first-parent'
           WHEN a.role = 'cause' AND b:Latent THEN 'effect'
           WHEN small THEN 'further-parent'
           WHEN e.rule = 'seed-factor' OR EXISTS { MATCH (a)-[:CAUSES|ADJACENT]-()-[:ADJACENT]-(b) } THEN 'kept-edge'
           ELSE 'kept-distant-edge' END}] AS holds,
       CASE WHEN sketched THEN [{test: 'present-is-likelier', remove: [e.fact]}] ELSE [] END AS fails,
       CASE WHEN counted THEN [a.id, b.id] WHEN small THEN [b.id] ELSE [a.id, b.id] + around END AS claims,
       [a.id] + around AS defers
