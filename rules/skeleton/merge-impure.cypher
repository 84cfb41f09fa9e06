/*
id = "merge-impure"
cites = "Proposition 3, Rule 3"
stage = "merge-impure"
says = """Impure clusters C1 and C2 share a latent when, for every Vi in C1, Vj in C2 and two other Vk
and Vs, the tetrad between {Vi, Vj} and {Vk, Vs} vanishes."""
departure = """Only clusters near each other, and in no family yet, are tried. With fewer than two
variables outside, the paper's condition is vacuous. Here it is untestable."""
*/
MATCH (impure:Fact {run: $run, kind: 'impure', live: true})
WHERE all(id IN impure.args WHERE EXISTS { MATCH (f:Fact {run: $run, key: 'family(' + id + ')'}) WHERE f.live })
WITH collect(impure) AS lone
WHERE size(lone) > 1
WITH lone, COLLECT { MATCH (near:Fact {run: $run, kind: 'near', live: true}) RETURN near.args } AS offered
UNWIND lone AS one
WITH lone, offered, one,
     reduce(ids = [], near IN [n IN offered WHERE any(v IN n WHERE v IN one.args)] | ids + near) AS next
WITH lone, one,
     reduce(ids = [], near IN [n IN offered WHERE any(v IN n WHERE v IN next)] | ids + near) AS around
UNWIND [other IN lone WHERE one.key < other.key AND any(v IN other.args WHERE v IN around)
                        AND none(v IN one.args WHERE v IN other.args)] AS other
WITH one, other, [id IN one.args + other.args | 'family(' + id + ')'] AS singles
RETURN [['family'] + one.args + other.args] AS conclude,
       singles AS withdraw,
       [one.key, other.key] AS premises,
       [{test: 'rank', left: one.args + other.args, right: ['all others'], at_most: 1,
         level: 'cluster'}] AS holds,
       singles AS claims
