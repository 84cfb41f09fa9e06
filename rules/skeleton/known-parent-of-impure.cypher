/*
id = "known-parent-of-impure"
cites = "Proposition 4, Rule 5, with Rule 2"
stage = "recognise"
says = """An impure cluster C2 joins a known latent outside it when Rule 2 holds between that latent's
own cluster and C2. Its edges stand until Algorithm 4 has tested them."""
departure = """Only active latents nearby are tried. A pure C2 needs no rule of its own: each of its
members forms a cluster with the latent, and joins it by Rule 4."""
*/
MATCH (impure:Fact {run: $run, kind: 'impure', live: true})
WHERE all(id IN impure.args WHERE EXISTS { MATCH (f:Fact {run: $run, key: 'family(' + id + ')'}) WHERE f.live })
UNWIND impure.args AS id
MATCH (member:Variable {run: $run, id: id})
WITH impure, collect('family(' + id + ')') AS singles, collect(member) AS members
WITH collect([impure, singles, members]) AS lone
WITH lone, COLLECT { MATCH (near:Fact {run: $run, kind: 'near', live: true}) RETURN near.args } AS offered
UNWIND lone AS one
WITH one[0] AS impure, one[1] AS singles, one[2] AS members, offered
UNWIND [near IN offered WHERE any(v IN near WHERE v IN impure.args)] AS near
UNWIND [v IN near WHERE NOT v IN impure.args] AS id
WITH DISTINCT impure, singles, members, id
MATCH (latent:Latent {run: $run, id: id})
WITH impure, singles, members, latent
MATCH (active:Fact {run: $run, key: 'active(' + latent.id + ')'})
WHERE active.live
UNWIND members + [latent] AS a
UNWIND members AS b
WITH impure, singles, latent, a, b
WHERE a:Latent AND a.id <> b.id
WITH impure, singles, latent,
     collect([CASE WHEN b:Latent THEN 'edge' ELSE 'arrow' END, a.id, b.id]) AS edges
RETURN edges + [e IN edges | ['provisional', e[1], e[2]]]
             + [['covers', latent.id] + impure.args] AS conclude,
       singles AS withdraw,
       [impure.key, ['latent', latent.id]] AS premises,
       [{test: 'rank', left: [latent.id] + impure.args, right: [latent.id, 'all others'],
         at_most: 1, level: 'cluster'}] AS holds,
       impure.args + [latent.id] AS claims
