/*
id = "start-family"
cites = "Algorithm 3, line 2"
stage = "families"
says = "Before any merging, each member of a cluster is a family of its own."
*/
MATCH (cluster:Fact {run: $run, kind: 'cluster', live: true})
UNWIND cluster.args AS member
WITH DISTINCT member
RETURN [['family', member]] AS conclude, [['active', member]] AS premises
