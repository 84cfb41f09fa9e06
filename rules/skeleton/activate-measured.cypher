/*
id = "activate-measured"
cites = "Algorithm 1, line 1"
stage = "start"
says = "Every measured variable starts in the active set."
*/
MATCH (x:Measured {run: $run})
RETURN collect(['active', x.id]) AS conclude
