/*
id = "join-top"
cites = "Algorithm 2, line 13; Condition 1"
stage = "top"
says = """When no cluster is left, the active variables are joined to each other, for Algorithm 4 to
prune. No latent is added above them, since it would lack the four neighbours of Condition 1."""
departure = """Above `largest-complete-top` active variables, only the closest pairs are joined.
A column must be correlated with the latent, and two columns are not joined."""
*/
MATCH (near:Fact {run: $run, kind: 'near', live: true})
UNWIND [near.args, [near.args[1], near.args[0]]] AS ends
MATCH (a:Latent {run: $run, id: ends[0]})
WITH near, ends, a
MATCH (b:Variable {run: $run, id: ends[1]})
WHERE b:Measured OR a.id < b.id
RETURN [[CASE WHEN b:Latent THEN 'edge' ELSE 'arrow' END, a.id, b.id],
        ['provisional', a.id, b.id]] AS conclude,
       [near.key, ['active', a.id], ['active', b.id]] AS premises,
       CASE WHEN b:Measured THEN [{test: 'uncorrelated', pair: near.args}] ELSE [] END AS fails
