// The nodes, such as a device, that one of the task's paths passes between a node and some of its neighbours.
// The least busy come first, since the read left out hubs.
MATCH (n:{{ label }} { {{ key }}: $key })
MATCH (m:{{ label }}) WHERE m.{{ key }} IN $others
CALL (n, m) {
  MATCH path = (n){% for step in steps %}{% if step.direction == "in" %}<{% endif %}-[:{{ step.type }}]-{% if step.direction == "out" %}>{% endif %}({% if loop.last %}m{% elif step.label %}:{{ step.label }}{% endif %}){% endfor +%}
  WITH nodes(path)[1..-1] AS between LIMIT 1000
  UNWIND between AS node
  WITH between, max(COUNT { (node)--() }) AS busiest
  RETURN between, busiest ORDER BY busiest, [node IN between | elementId(node)] LIMIT $most
}
RETURN m.{{ key }} AS other, busiest,
  [node IN between | {labels: labels(node), properties: properties(node), id: elementId(node)}] AS between
