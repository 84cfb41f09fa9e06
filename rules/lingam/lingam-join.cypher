/*
id = "lingam-join"
cites = "Shimizu et al. (2011), DirectLiNGAM"
beyond_paper = true
stage = "lingam-join"
says = """A column is adjacent to an earlier one that helps to predict it, given its other earlier
predictors, and allowing for the number of pairs."""
departure = "Tests take the place of the adaptive lasso, so that each edge has a p-value."
*/
MATCH (predicts:Fact {run: $run, kind: 'predicts', live: true})
WITH predicts.args[1] AS b, collect(predicts.args[0]) AS predictors
MATCH (placed:Fact {run: $run, kind: 'placed', live: true})
WHERE placed.args[0] = b
UNWIND predictors AS a
RETURN [['edge', a, b]] AS conclude,
       [['predicts', a, b], placed.key] AS premises,
       [{test: 'unrelated', pair: [a, b], given: [c IN predictors WHERE c <> a],
         strictly: true}] AS fails
