// Create links from parallel lists, in which each source's links are one run. A null sets no property.
// The ends are found by internal id and confirmed by key, which is quicker than the index. coalesce hides the key from
// the planner, which would take the index.
UNWIND range(0, size($sources) - 1) AS run
MATCH (source)
WHERE id(source) = $source_ids[run] AND coalesce(source:{{ label }} AND source.{{ key }} = $sources[run], false)
UNWIND range($starts[run], $starts[run + 1] - 1) AS row
MATCH (target)
WHERE id(target) = $target_ids[row] AND coalesce(target:{{ target_label }} AND target.{{ target_key }} = $targets[row], false)
CREATE (source)-[:{{ type }} {
{% for name in names %}
  {{ name }}: ${{ "p" ~ loop.index0 }}[row],
{% endfor %}
  gv_load: $markers[row]
}]->(target)
RETURN count(*) AS created
