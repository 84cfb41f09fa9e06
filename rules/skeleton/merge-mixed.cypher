/*
id = "merge-mixed"
cites = "Proposition 3, Rule 2"
stage = "merge"
says = """An impure cluster C2 shares a latent with a pure cluster C1 when, for Vi and Vj in C1, every
Vk in C2 and every other Vs, the tetrad between {Vi, Vk} and {Vj, Vs} vanishes."""
departure = """C1 is the pure part of a family nearby. With no Vs at all, the paper's condition is
vacuous. Here it is untestable, and `join-top` draws the same edges."""
*/
MATCH (impure:Fact {run: $run, kind: 'impure', live: true})
WHERE all(id IN impure.args WHERE EXISTS { MATCH (f:Fact {run: $run, key: 'family(' + id + ')'}) WHERE f.live })
WITH collect(impure) AS lone
WHERE size(lone) > 0
WITH lone, COLLECT { MATCH (f:Fact {run: $run, kind: 'family', live: true}) WHERE size(f.args) > 1 RETURN f } AS families
WHERE size(families) > 0
WITH lone, families, COLLECT { MATCH (f:Fact {run: $run, kind: 'near', live: true}) RETURN f.args } AS offered,
     COLLECT { MATCH (f:Fact {run: $run, kind: 'impure', live: true}) RETURN f.args } AS parts
UNWIND lone AS impure
WITH impure, families, parts,
     reduce(ids = [], near IN [n IN offered WHERE any(v IN n WHERE v IN impure.args)] | ids + near) AS next
UNWIND [family IN families WHERE any(v IN family.args WHERE v IN next)] AS family
WITH impure, family, [part IN parts WHERE all(v IN part WHERE v IN family.args)] AS inside
WITH impure, family, impure.args AS C2, [id IN impure.args | 'family(' + id + ')'] AS singles,
     [v IN family.args WHERE none(part IN inside WHERE v IN part)] AS C1
WHERE size(C1) > 1
RETURN [['family'] + family.args + C2] AS conclude,
       singles + [family.key] AS withdraw,
       [family.key, impure.key] AS premises,
       [{test: 'rank', left: [C1] + C2, right: [C1, 'all others'], at_most: 1,
         level: 'cluster'}] AS holds,
       singles + [family.key] AS claims
