// Store what a reviewer made of a node outside an audit. Verdicts are only ever added.
CREATE (verdict:GraphvalVerdict {node_label: $node_label, target: $target})
SET verdict += $verdict
