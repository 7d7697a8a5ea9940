// The keys in one block of nodes. With $without_loaded, only of those that no load created.
MATCH (node:{{ label }})
WHERE id(node) / $size = $block AND NOT ($without_loaded AND coalesce(node.gv_load = $label, false))
RETURN collect(node.{{ key }}) AS keys
