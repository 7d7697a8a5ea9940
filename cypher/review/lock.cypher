// Lock the task's claims until the transaction ends. Were two such nodes made at once, everyone locks both.
MERGE (desk:GraphvalClaim {node_label: $node_label, target: $target, item: ''})
WITH desk ORDER BY elementId(desk)
SET desk.target = desk.target
