// Delete the task's claims and verdicts, except those that a user has linked to.
MATCH (record:GraphvalClaim|GraphvalVerdict {node_label: $node_label, target: $target})
WHERE NOT EXISTS { (record)--() }
DELETE record
