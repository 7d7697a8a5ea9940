// The keys at the ends of the links of a type that leave one block of nodes.
MATCH (source:{{ label }})
WHERE id(source) / $size = $block AND source.{{ key }} IS NOT NULL
CALL (source) {
  MATCH (source)-[:{{ type }}]->(target:{{ target_label }})
  WHERE target.{{ target_key }} IS NOT NULL
  RETURN target
}
RETURN collect(source.{{ key }}) AS sources, collect(target.{{ target_key }}) AS targets
