/*
id = "reveal-cause"
cites = "Beyond the paper; Proposition 6 for a column"
beyond_paper = true
stage = "roles"
ask_first = "fails"
says = """An item is no item when the shapes of the distributions make it a cause of its latent, by
five margins, against every rival story. GIN must hold from it to the latent, and fail the other
way. What the user has fixed stays."""
*/
MATCH (sign:Fact {run: $run, kind: 'shapely', live: true})
WITH sign, sign.args[0] AS item, sign.args[1] AS latent
WHERE NOT EXISTS { MATCH (:Fact {run: $run, key: 'fixed(' + latent + ',' + item + ')'}) }
RETURN [['free', item]] AS conclude,
       [sign.key] AS premises,
       [{test: 'order', cause: item, effect: latent, margins: 5},
        {test: 'gin', cause: latent, effect: item, level: 'gin-fails'}]
       + [rival IN ['bend', 'hidden-cause', 'subgroup', 'odd-rows', 'shared-scale', 'distorted-scale']
          | {test: rival, cause: item, effect: latent}] AS fails,
       [{test: 'gin', cause: item, effect: latent}] AS holds
