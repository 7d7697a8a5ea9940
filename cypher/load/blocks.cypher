// The nodes of a node label in blocks of internal ids, small enough to read one at a time.
MATCH (node:{{ label }})
RETURN id(node) / $size AS block, count(CASE WHEN node.gv_load = $label THEN null ELSE 1 END) AS foreign
