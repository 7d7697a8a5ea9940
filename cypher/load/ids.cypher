// neo4j-admin's ids, and the keys, of the nodes in one block that have both.
MATCH (node:{{ label }})
WHERE id(node) / $size = $block AND node[$name] IS NOT NULL AND node.{{ key }} IS NOT NULL
RETURN collect(node[$name]) AS ids, collect(node.{{ key }}) AS keys
