// In one block of loaded nodes, the properties and node labels that no load is known to have set, and who has them.
// Where `gv_columns` is missing, that is all of them. The long lists are compared once for each shape of node.
MATCH (node:{{ label }})
WHERE id(node) / $size = $block AND node.gv_load = $label
WITH keys(node) AS names, node.gv_columns AS loaded, labels(node) AS labels, collect([node.{{ key }}]) AS nodes
WITH nodes, loaded IS NOT NULL AS sure,
  [name IN names WHERE NOT (name STARTS WITH 'gv_' OR name IN $keys OR name IN coalesce(loaded, []))] AS names,
  [name IN labels WHERE NOT (name STARTS WITH 'gv_' OR name = $label)] AS labels
WHERE names <> [] OR labels <> []
RETURN names, labels, sure, [node IN nodes | node[0]] AS keys
