/*
id = "revise-bifactor"
cites = "Holzinger and Swineford (1937); Jennrich and Bentler (2011)"
beyond_paper = true
stage = "revise"
says = """Three or more related latents, each of three items or more, give way to a general factor behind all their items, beside
which they are unrelated, when each new loading earns its price."""
*/
MATCH (pattern:Fact {run: $run, kind: 'pattern', live: true})
WITH min(pattern.key) AS sign
WHERE sign IS NOT NULL AND NOT EXISTS { MATCH (:Fact {run: $run, kind: 'tier', live: true}) }
MATCH (hub:Latent {run: $run})-[:ADJACENT]-(other:Latent)
WITH sign, hub, [hub.id] + collect(other.id) AS ids
WHERE size(ids) > 2
UNWIND ids AS id
MATCH (latent:Latent {run: $run, id: id})
WITH sign, ids, latent, [(latent)-[:CAUSES]->(v) WHERE v.role = 'item' | v.id] AS items,
     [(latent)-[e:ADJACENT]-(v) WHERE v.id IN ids | e.fact] AS edges,
     COUNT { MATCH (latent)-[:CAUSES|ADJACENT]-(v) WHERE NOT v.id IN ids AND coalesce(v.role, '') <> 'item' }
       + COUNT { MATCH (latent)-[:COVARIES]-() } AS outside
WITH sign, ids, sum(outside) AS outside,
     reduce(every = [], own IN collect(items) | every + own) AS items,
     reduce(every = [], own IN collect(edges) | every + own) AS edges,
     collect(CASE WHEN size(items) = 0 THEN ['latent', latent.id] END) AS empty,
     count(CASE WHEN size(items) > 2 THEN latent END) AS scales
WHERE outside = 0 AND scales > 2
WITH sign, ids, items, edges + empty AS gone, [['latent', '?']] + [v IN items | ['arrow', '?', v]] AS add
RETURN add AS conclude,
       gone AS withdraw,
       gone + [sign] AS premises,
       [{test: 'present-fits', add: add, remove: gone, level: 'further-parent'}] AS fails,
       ids + items AS claims
