// Give a person the first of $items that nobody else is working on, and rather one that they had already.
MATCH (claim:GraphvalClaim {node_label: $node_label, target: $target})
WITH collect(claim) AS claims
WITH [claim IN claims WHERE claim.by <> $by AND claim.until > timestamp() | claim.item] AS taken,
     [claim IN claims WHERE claim.by = $by AND claim.item IN $items | claim.item] AS own,
     [claim IN claims WHERE claim.by = $by OR claim.until <= timestamp()] AS spent
WITH spent, head([item IN CASE WHEN $first THEN [] ELSE own END + $items WHERE NOT item IN taken]) AS item
FOREACH (claim IN [claim IN spent WHERE NOT EXISTS { (claim)--() }] | DELETE claim)
WITH item WHERE item IS NOT NULL
CREATE (:GraphvalClaim {node_label: $node_label, target: $target, item: item, by: $by, until: timestamp() + $milliseconds})
RETURN item
