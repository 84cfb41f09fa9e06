/*
id = "prune-edge"
cites = "Algorithm 4, line 2"
stage = "prune"
says = """An untested edge between a and b goes when some latents S of the same cluster make them
independent: the covariances of {a} and S with {b} and S then have a rank of |S|."""
departure = """Pruning waits for the last round, when each latent has all its surrogates. The clearest
independence goes first, S has at most three latents, and the test allows no tolerance. Under misfit
no edge between two latents is pruned at all, as some S would separate any two by accident: only
`revise-drop` removes those."""
*/
MATCH (provisional:Fact {run: $run, kind: 'provisional', live: true})
WITH collect(provisional) AS untested, collect(provisional.key) AS keys
WITH untested, keys, EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) } AS misfit
UNWIND untested AS provisional
UNWIND [[provisional.args[0], provisional.args[1]], [provisional.args[1], provisional.args[0]]] AS ends
MATCH (a:Variable {run: $run, id: ends[0]})-[e:CAUSES|ADJACENT]-(b)
WHERE b.id = ends[1] AND (a:Measured OR b:Measured OR NOT misfit)
OPTIONAL MATCH (a)-[side:CAUSES|ADJACENT]-(other:Latent)
WHERE other.id <> b.id AND 'provisional(' + CASE WHEN b.id < other.id
  THEN b.id + ',' + other.id ELSE other.id + ',' + b.id END + ')' IN keys
WITH provisional, e.fact AS edge, a,
     collect(CASE WHEN other IS NOT NULL THEN [other.id, side.fact] END) AS sides
UNWIND reduce(sets = [[]], s IN sides | sets + [t IN sets WHERE size(t) < $size | t + [s]]) AS chosen
WITH provisional, edge, chosen, [s IN chosen | s[0]] AS given
WHERE size(chosen) = $size
RETURN [['separated'] + provisional.args + given] AS conclude,
       [edge] AS withdraw,
       [edge] + [s IN chosen | s[1]] AS premises,
       [{test: 'rank', left: provisional.args[..1] + given, right: provisional.args[1..] + given,
         at_most: size(given), level: 'separation'}] AS holds
