// Why this prediction: the node, and its links to the nodes that moved it
MATCH (n:{{ label }}) WHERE n.{{ key }} = wanted
RETURN n AS prediction, COLLECT {
  MATCH path = (n)--(m:{{ label }}) WHERE m.{{ key }} IN others
  RETURN path LIMIT 100
}{% for steps in paths %} + COLLECT {
  MATCH path = (n){% for step in steps %}{% if step.direction == "in" %}<{% endif %}-[:{{ step.type }}]-{% if step.direction == "out" %}>{% endif %}({% if loop.last %}m:{{ label }}{% elif step.label %}:{{ step.label }}{% endif %}){% endfor +%}
  WHERE m.{{ key }} IN others
  RETURN path LIMIT 100
}{% endfor %} AS reasons
