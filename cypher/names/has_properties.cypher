// For each property, whether any node with the label has it.
RETURN [
{% for name in properties %}
  EXISTS { MATCH (n:{{ label }}) WHERE n.{{ name }} IS NOT NULL }{% if not loop.last %},{% endif +%}
{% endfor %}
] AS found
