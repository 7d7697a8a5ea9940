// Properties of a batch of nodes, as parallel lists. List comprehensions keep the nulls that collect() would drop.
// With class labels, the last list holds the ones that each node has.
UNWIND $ids AS wanted
MATCH (n:{{ label }})
WHERE id(n) = wanted
WITH collect(n) AS nodes
RETURN [n IN nodes | id(n)] AS ids, [
{% for name in properties %}
  [n IN nodes | n.{{ name }}],
{% endfor %}
  {% if by_labels %}[n IN nodes | [name IN labels(n) WHERE name IN $class_labels]]{% else %}[]{% endif +%}
] AS columns
