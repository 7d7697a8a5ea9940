// Create links from parallel lists, in which each source's links are one run. A null sets no property.
UNWIND range(0, size($sources) - 1) AS run
MATCH (source:{{ label }} { {{ key }}: $sources[run] })
UNWIND range($starts[run], $starts[run + 1] - 1) AS row
MATCH (target:{{ target_label }} { {{ key }}: $targets[row] })
CREATE (source)-[:{{ type }} {
{% for name in names %}
  {{ name }}: ${{ "p" ~ loop.index0 }}[row],
{% endfor %}
  gv_load: $markers[row]
}]->(target)
RETURN count(*) AS created
