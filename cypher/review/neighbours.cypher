// The nodes that one kind of link joins to a node, with their known classes, and what lies between.
// It never returns the node itself, passes no hub, and stops after $most paths.
MATCH (n) WHERE id(n) = $id
CALL (n) {
  WITH n AS at, [] AS between
{% for step in steps %}
  MATCH (at){% if step.direction == "in" %}<{% endif %}-[:{{ step.type }}]-{% if step.direction == "out" %}>{% endif %}(next{% if loop.last %}:{{ label }}{% elif step.label %}:{{ step.label }}{% endif %})
  WHERE next <> n
{% if not loop.last %}
  WITH next, between LIMIT $most
  WHERE COUNT { (next){% if loop.nextitem.direction == "in" %}<{% endif %}-[:{{ loop.nextitem.type }}]-{% if loop.nextitem.direction == "out" %}>{% endif %}() } <= $max_hub
  WITH next AS at, between + [next] AS between
{% endif %}
{% endfor %}
  RETURN next AS m, between LIMIT $most
}
RETURN m.{{ key }} AS key,
  [node IN between | coalesce(node.{{ key }}, node.id, node.name)] AS between,
{% include "review/class.cypher" %}
