// The links, by type, that touch loaded nodes and that their own loads did not create.
MATCH (node:{{ label }})-[link]-()
WHERE node.gv_load = $label AND NOT coalesce(toIntegerOrNull(link.gv_load) / $rows_per_load IN $numbers, false)
RETURN type(link) AS type, count(*) AS ends
ORDER BY ends DESC, type
