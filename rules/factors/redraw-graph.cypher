/*
id = "redraw-graph"
cites = "Browne (2001), geomin; Jennrich and Bentler (2011); Huang et al. (2022)"
beyond_paper = true
stage = "redraw"
ask_first = "fails"
says = """A search from below does not reach latents that share their items, and may put latents where there
are none. The graph gives way to a sketch when that is clearly better for its size. At first the sketches
come from a rotation, the columns' partial correlations, or their groups of low rank. Skewed columns then
judge by their third moments too, between graphs that are mostly one change apart, if the new one fits the
covariances exactly and is not much longer for them. This is not tried where
the user has stated causes or tiers."""
*/
MATCH (sketch:Fact {run: $run, kind: 'sketch', live: true})
WHERE NOT EXISTS { MATCH (:Fact {run: $run, kind: 'tier', live: true}) }
  AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'cause', live: true}) }
WITH sketch.args[0] AS id, collect(sketch.key) AS parts, collect(sketch.args[1..]) AS drawn
MATCH (column:Measured {run: $run})
WITH id, parts, drawn, collect(column.id) AS columns
WITH id, parts, columns, [fan IN drawn WHERE NOT fan[0] STARTS WITH '~'] AS fans,
     [fan IN drawn WHERE fan[0] STARTS WITH '~' | ['covariance'] + fan[1..]] AS ties
WITH id, parts, columns, fans, ties, [fan IN fans | fan[0]] AS sources
UNWIND fans AS fan
UNWIND fan[1..] AS b
WITH id, parts, columns, ties, sources, b, collect(fan[0]) AS parents
WITH id, parts, columns, ties, sources, collect(CASE
       WHEN b IN columns AND NOT b IN sources AND none(a IN parents WHERE a IN columns)
       THEN [a IN parents | ['arrow', a, b]]
       ELSE [[CASE WHEN b IN columns THEN 'free' ELSE 'latent' END, b]] + [a IN parents | ['edge', a, b]]
         + reduce(pairs = [], p IN parents | pairs + [q IN parents WHERE p < q | ['collider', b, p, q]])
       END) AS links
WITH parts, links + [ties + [a IN sources | [CASE WHEN a IN columns THEN 'free' ELSE 'latent' END, a]]] AS groups
UNWIND ['latent', 'edge', 'arrow', 'covariance', 'free', 'collider'] AS kind
MATCH (old:Fact {run: $run, kind: kind, live: true})
WITH parts, groups, collect(old.key) AS gone
WITH parts, gone, reduce(terms = [], own IN groups | terms + own) AS add
RETURN add AS conclude,
       gone AS withdraw,
       parts AS premises,
       CASE $moments WHEN 2 THEN [{test: 'present-is-likelier', add: add, remove: gone, lead: $lead_of_a_sketch}]
         ELSE [{test: 'present-suits-skew', add: add, remove: gone, lead: $lead_of_an_amendment},
               {test: 'present-is-likelier', add: add, remove: gone, lead: -$most_length_of_an_amendment,
                largest_path: $largest_path_of_an_amendment}] END AS fails,
       CASE $moments WHEN 2 THEN [] ELSE [{test: 'fits-exactly', add: add, remove: gone}] END AS holds,
       ['graph'] AS claims
