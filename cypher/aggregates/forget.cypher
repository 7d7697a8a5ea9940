// Delete the records which say that a task's nodes may hold provisional classes, unless a user has linked to them.
MATCH (record:GraphvalRun {kind: "provisional", node_label: $node_label, target: $target})
WHERE NOT EXISTS { (record)--() }
DELETE record
