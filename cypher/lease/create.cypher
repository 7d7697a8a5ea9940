// Make sure that the task has a lease node. With no constraint, a race may make two; `take` then locks them all.
MERGE (:GraphvalLease {node_label: $node_label, target: $target})
