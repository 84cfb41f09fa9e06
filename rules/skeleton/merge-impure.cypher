/*
id = "merge-impure"
cites = "Proposition 3, Rule 3"
stage = "merge-impure"
says = "Two impure clusters share a latent when their tetrads against the variables outside vanish."
departure = "With too few variables outside, the paper's condition is vacuous. Here it is untestable."
*/
MATCH (one:Fact {run: $run, kind: 'impure', live: true})
MATCH (one)-[:MEMBER]->()<-[:MEMBER]-(near)-[:MEMBER]->(neighbour)
WHERE near.kind = 'near'
WITH DISTINCT one, neighbour
MATCH (neighbour)<-[:MEMBER]-(near)
WHERE near.kind = 'near'
WITH DISTINCT one, near.args AS pair
UNWIND pair AS id
WITH DISTINCT one, id
MATCH (:Variable {run: $run, id: id})<-[:MEMBER]-(other)
WHERE other.kind = 'impure' AND one.key < other.key
  AND none(v IN one.args WHERE v IN other.args)
WITH DISTINCT one, other
UNWIND [one, other] AS impure
MATCH (impure)-[:MEMBER]->()<-[:MEMBER]-(alone)
WHERE alone.kind = 'family' AND size(alone.args) = 1
WITH one, other, collect(alone.key) AS singles
WHERE size(singles) = size(one.args) + size(other.args)
RETURN [['family'] + one.args + other.args] AS conclude,
       singles AS withdraw,
       [one.key, other.key] AS premises,
       [{test: 'one-parent', one: one.args, other: other.args, impure: [one.args, other.args]},
        {test: 'tetrad', cluster: one.args + other.args}] AS holds,
       singles AS claims
