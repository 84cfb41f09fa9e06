/*
id = "lingam-place"
cites = "Hyvarinen and Smith (2013); Shimizu et al. (2011), DirectLiNGAM"
beyond_paper = true
stage = "lingam-place"
says = """Once the columns already placed are regressed out, the next in the causal order is the one
against which the pairwise likelihood ratios say least."""
*/
MATCH (leads:Fact {run: $run, kind: 'leads', live: true})
OPTIONAL MATCH (placed:Fact {run: $run, kind: 'placed', live: true})
WITH leads, collect(placed.args[0]) AS earlier
RETURN [['placed', leads.args[0]] + earlier] AS conclude,
       [leads.key] AS premises,
       ['next'] AS claims,
       0 - leads.value AS score
