/*
id = "redraw-graph"
cites = "Browne (2001), geomin; Jennrich and Bentler (2011); Huang et al. (2022)"
beyond_paper = true
stage = "redraw"
says = """A search from below does not reach latents that share their items, and may put latents where there
are none. The graph gives way to one that a rotation suggests, or the columns' partial correlations, or
their groups of low rank, when that is clearly better for its size. This is not tried where the user has
stated causes or tiers."""
*/
MATCH (sketch:Fact {run: $run, kind: 'sketch', live: true})
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'tier', live: true}) }
  AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'cause', live: true}) }
WITH sketch.args[0] AS id, collect(sketch.key) AS parts, collect(sketch.args[1]) AS sources,
     collect(sketch.args[1..]) AS fans
UNWIND fans AS fan
UNWIND fan[1..] AS b
WITH id, parts, sources, b, collect(fan[0]) AS parents
WITH id, parts, sources, collect(CASE
       WHEN NOT (b IN sources OR b STARTS WITH '?') AND all(a IN parents WHERE a STARTS WITH '?')
       THEN [a IN parents | ['arrow', a, b]]
       ELSE [[CASE WHEN b STARTS WITH '?' THEN 'latent' ELSE 'free' END, b]] + [a IN parents | ['edge', a, b]]
         + reduce(pairs = [], p IN parents | pairs + [q IN parents WHERE p < q | ['collider', b, p, q]])
       END) AS links
WITH parts, links + [[a IN sources | [CASE WHEN a STARTS WITH '?' THEN 'latent' ELSE 'free' END, a]]] AS latents
UNWIND ['latent', 'edge', 'arrow', 'covariance', 'free', 'collider'] AS kind
MATCH (old:Fact {run: $run, kind: kind, live: true})
WITH parts, latents, collect(old.key) AS gone
WITH parts, gone, reduce(terms = [], own IN latents | terms + own) AS add
RETURN add AS conclude,
       gone AS withdraw,
       parts AS premises,
       [{test: 'present-is-likelier', add: add, remove: gone, lead: $lead_of_a_sketch}] AS fails,
       ['graph'] AS claims
