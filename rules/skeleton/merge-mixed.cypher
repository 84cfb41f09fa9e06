/*
id = "merge-mixed"
cites = "Proposition 3, Rule 2"
stage = "merge"
says = """An impure cluster joins a family when one latent separates it from each part of the family
and from the variables outside."""
departure = "With too few variables outside, the paper's condition is vacuous. Here it is untestable."
*/
MATCH (impure:Fact {run: $run, kind: 'impure', live: true})
MATCH (impure)-[:MEMBER]->()<-[:MEMBER]-(alone)
WHERE alone.kind = 'family' AND size(alone.args) = 1
WITH impure, collect(alone.key) AS singles
WHERE size(singles) = size(impure.args)
MATCH (impure)-[:MEMBER]->()<-[:MEMBER]-(near)-[:MEMBER]->()<-[:MEMBER]-(family)
WHERE near.kind = 'near' AND family.kind = 'family' AND size(family.args) > 1
WITH DISTINCT impure, singles, family
OPTIONAL MATCH (family)-[:MEMBER]->()<-[:MEMBER]-(inner)
WHERE inner.kind = 'impure' AND all(v IN inner.args WHERE v IN family.args)
WITH impure, singles, family, collect(DISTINCT inner.args) AS inside
RETURN [['family'] + family.args + impure.args] AS conclude,
       singles + [family.key] AS withdraw,
       [family.key, impure.key] AS premises,
       [{test: 'one-parent', one: family.args, other: impure.args,
         impure: inside + [impure.args]}] AS holds,
       singles + [family.key] AS claims
