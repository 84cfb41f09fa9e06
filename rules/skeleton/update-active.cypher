/*
id = "update-active"
cites = "Proposition 5"
stage = "update"
says = """A latent takes the place of its cluster in the active set, and the cluster's measured
descendants become its surrogates."""
departure = """Not every descendant will do: the latent must separate a surrogate from the other
variables of a test. The oracles pool all that qualify, and each test lists the heaviest."""
*/
MATCH (covers:Fact {run: $run, kind: 'covers', live: true})
RETURN [['active', covers.args[0]]] AS conclude,
       [v IN covers.args[1..] | ['active', v]] + [covers.key] AS withdraw,
       [covers.key] AS premises
