/*
id = "lingam-prune"
cites = "Shimizu et al. (2011), DirectLiNGAM"
beyond_paper = true
stage = "lingam-prune"
says = """A column loses its edge to an earlier one that adds nothing to its other earlier
neighbours, allowing for the number of pairs. Each column's weakest edge goes first."""
departure = "Tests take the place of the adaptive lasso, so that each edge has a p-value."
*/
MATCH (placed:Fact {run: $run, kind: 'placed', live: true})
MATCH (b:Variable {run: $run, id: placed.args[0]})-[e:ADJACENT]-(a)
WHERE a.id IN placed.args
WITH placed, b, collect(a.id) AS earlier, collect([a.id, e.fact]) AS sides
UNWIND sides AS side
WITH placed, b, side, [c IN earlier WHERE c <> side[0]] AS given
RETURN [side[1]] AS withdraw,
       [side[1], placed.key] AS premises,
       [{test: 'unrelated', pair: [side[0], b.id], given: given, strictly: true}] AS holds,
       [b.id] AS claims
