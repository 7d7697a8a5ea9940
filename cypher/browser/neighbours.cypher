// One prediction and its neighbours
// Put a key in place of null. Without one, this shows the likeliest flagged node, or the most confident prediction.
WITH null AS wanted
MATCH (n:{{ label }})
WHERE n.{{ gv.predicted }} IS NOT NULL AND (wanted IS NULL OR n.{{ key }} = wanted)
WITH n ORDER BY coalesce(n.{{ gv.probability }}, n.{{ gv.confidence }}) DESC LIMIT 1
RETURN n AS prediction, COLLECT {
{% if direct %}
  MATCH path = (n){% if direction == "in" %}<{% endif %}-[{% for type in types %}{% if loop.first %}:{% else %}|{% endif %}{{ type }}{% endfor %}]-{% if direction == "out" %}>{% endif %}(m:{{ label }})
  WHERE m <> n
  // Neighbours that are not themselves predicted come first.
  RETURN path ORDER BY m.{{ gv.predicted }} IS NOT NULL{% if weight %}, toFloatOrNull(relationships(path)[0].{{ weight }}) DESC{% endif %} LIMIT 40
{% else %}
  // The task's links come from its own query. These are the stored relationships.
  MATCH path = (n)--() RETURN path LIMIT 40
{% endif %}
}{% for type, through in via %} + COLLECT {
  MATCH path = (n)-[:{{ type }}]-({% if through %}:{{ through }}{% endif %})-[:{{ type }}]-(m:{{ label }})
  WHERE m <> n
  RETURN path ORDER BY m.{{ gv.predicted }} IS NOT NULL LIMIT 20
}{% endfor %}{% for steps in paths %} + COLLECT {
  MATCH path = (n){% for step in steps %}{% if step.direction == "in" %}<{% endif %}-[:{{ step.type }}]-{% if step.direction == "out" %}>{% endif %}({% if loop.last %}m:{{ label }}{% elif step.label %}:{{ step.label }}{% endif %}){% endfor +%}
  WHERE m <> n
  WITH path, m LIMIT 1000
  RETURN path ORDER BY m.{{ gv.predicted }} IS NOT NULL LIMIT 20
}{% endfor %} AS neighbours
