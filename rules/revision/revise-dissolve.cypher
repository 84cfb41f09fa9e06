/*
id = "revise-dissolve"
cites = "Condition 1"
beyond_paper = true
stage = "revise"
says = """A latent with two neighbours, or with three of which at most one is a column, explains
nothing that edges among them would not. It gives way to those edges, or to correlated errors if it
lies behind two items that have other parents. Any covariance of its own goes with it."""
departure = """Under misfit, a domain above two facets stays. It fits as the edges would, and is what a
researcher would draw, but the data have not chosen it over them."""
*/
MATCH (latent:Latent {run: $run})
WHERE COUNT { MATCH (latent)-[:CAUSES|ADJACENT]-() } <= 3
OPTIONAL MATCH (latent)-[e:CAUSES|ADJACENT]-(other)
WITH latent, collect(other) AS others, collect(e.fact) AS edges,
     count(CASE WHEN other:Measured THEN other END) AS columns,
     count(CASE WHEN other.role = 'item' AND COUNT { MATCH (other)<-[:CAUSES]-() } > 1 THEN other END) AS shared
WHERE size(others) < 3 OR columns = 1 OR (columns = 0 AND NOT (
  EXISTS { MATCH (:Fact {run: $run, kind: 'misfit', live: true}) }
  AND EXISTS { MATCH (:Fact {run: $run, key: 'domain(' + latent.id + ')'}) }))
WITH latent, others, columns, edges + [(latent)-[tie:COVARIES]-() | tie.fact] + [['latent', latent.id]] AS gone,
     CASE WHEN columns = 2 AND shared > 0 THEN [['covariance'] + [v IN others | v.id]]
          WHEN columns = 2 THEN [v IN others WHERE v.role = 'item' | ['free', v.id]]
            + [['edge'] + [v IN others | v.id]]
          ELSE reduce(pairs = [], a IN [v IN others WHERE v:Latent] | pairs + [b IN others WHERE b <> a |
            CASE b.role WHEN 'item' THEN ['arrow', a.id, b.id] WHEN 'cause' THEN ['arrow', b.id, a.id]
          ELSE ['edge', a.id, b.id] END]) END AS add
WHERE columns < 2 OR all(v IN others WHERE v.role <> 'cause')
RETURN add AS conclude,
       gone AS withdraw,
       gone AS premises,
       CASE WHEN size(others) = 3
            THEN [{test: 'revised-fits', add: add, remove: gone, level: 'new-layout'}] ELSE [] END AS holds,
       [v IN others | v.id] + [latent.id] AS claims
