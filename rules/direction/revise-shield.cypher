/*
id = "revise-shield"
cites = "Beyond the paper"
beyond_paper = true
stage = "shield"
ask_first = "fails"
says = """Two paths can cancel, so that a triangle has the covariances of a chain or a collider. The
missing edge is restored when the non-Gaussianity decisively asks for an order that needs it."""
departure = """The shapes must fit that order, and not be those of a subgroup or of distorted items.
The evidence must survive leaving out any one neighbour, which may be a cause and lend its shape.
Misfit could be taken for such an edge, so under misfit none is tried.
At a hub of a large graph, a triple is tested only if the fit or the shapes make it a collider."""
*/
OPTIONAL MATCH (misfit:Fact {run: $run, kind: 'misfit', live: true})
WITH count(misfit) AS misfits
WHERE misfits = 0
MATCH (middle:Variable {run: $run})
WHERE coalesce(middle.role, 'unknown') = 'unknown'
MATCH (middle)-[left:CAUSES|ADJACENT]-(a)
WHERE coalesce(a.role, 'unknown') = 'unknown'
MATCH (middle)-[right:CAUSES|ADJACENT]-(b)
WHERE a.id < b.id AND coalesce(b.role, 'unknown') = 'unknown'
  AND NOT EXISTS { MATCH (a)-[:CAUSES|ADJACENT|COVARIES]-(b) }
RETURN [['edge', a.id, b.id]] AS conclude,
       [left.fact, right.fact] AS premises,
       [{test: 'unshielded', pair: [a.id, b.id], middle: middle.id}] AS fails,
       [{test: 'straight', pair: [a.id, b.id, middle.id]}] AS holds,
       [a.id, b.id, middle.id] AS claims
