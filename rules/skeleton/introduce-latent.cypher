/*
id = "introduce-latent"
cites = "Algorithm 3, lines 7-9"
stage = "introduce"
says = """A pure or merged cluster gets a new latent, adjacent to each member. A measured member is
its effect (Definition 1). Edges in an impure part stand until Algorithm 4 has tested them."""
*/
MATCH (family:Fact {run: $run, kind: 'family', live: true})
WHERE size(family.args) > 1
OPTIONAL MATCH (impure:Fact {run: $run, kind: 'impure', live: true})
WHERE all(v IN impure.args WHERE v IN family.args)
WITH family, collect(impure.args) AS parts
UNWIND family.args AS id
MATCH (member:Variable {run: $run, id: id})
WITH family, id, CASE WHEN member:Latent THEN 'edge' ELSE 'arrow' END AS kind,
     reduce(mates = [''], part IN parts | mates + [v IN part WHERE id IN part AND v <> id]) AS mates
UNWIND mates AS other
OPTIONAL MATCH (mate:Latent {run: $run, id: other})
WITH family, collect([kind, '?', id]) AS spokes,
     collect(CASE WHEN mate IS NOT NULL THEN [kind, mate.id, id] END) AS rim
RETURN [['latent', '?'], ['covers', '?'] + family.args] + spokes + rim
       + [e IN rim | ['provisional', e[1], e[2]]]
       + [e IN rim | ['provisional', '?', e[1]]]
       + [e IN rim | ['provisional', '?', e[2]]] AS conclude,
       [family.key] AS premises
