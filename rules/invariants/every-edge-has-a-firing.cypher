MATCH (a:Variable {run: $run})-[e:CAUSES|ADJACENT]->(b)
WHERE e.rule IS NULL OR e.rule = '' OR NOT EXISTS {
  MATCH (fact:Fact {run: $run, key: e.fact}) WHERE fact.live AND fact.origin = 'rule'
}
RETURN a.name AS source, b.name AS target
