/*
id = "trade-factors"
cites = "Beyond the paper"
beyond_paper = true
stage = "factors"
says = """Two of the factors that the user counted may turn out to be all but one. The second then becomes
a facet of the first, and a facet that stands further from its own factor takes its place in the count."""
*/
MATCH (expected:Fact {run: $run, kind: 'expected', live: true})
MATCH (twins:Fact {run: $run, kind: 'twins', live: true})
MATCH (broad:Fact {run: $run, kind: 'broad', live: true})
WHERE broad.args[0] IN twins.args
WITH expected, twins, count(broad) AS counted
WHERE counted = 2
MATCH (hangs:Fact {run: $run, kind: 'hangs', live: true})
WHERE hangs.value < twins.value AND none(v IN hangs.args WHERE v IN twins.args)
MATCH (facet:Fact {run: $run, key: 'facet' + substring(hangs.key, size('hangs'))})
WHERE facet.live
RETURN [['broad', hangs.args[0]], ['facet', twins.args[1], twins.args[0]]] AS conclude,
       [facet.key, ['broad', twins.args[1]]] AS withdraw,
       [expected.key, twins.key, hangs.key, facet.key] AS premises,
       twins.args + hangs.args AS claims,
       twins.value - hangs.value AS score
