// The other nodes that have a node's value of a property, with their known classes.
MATCH (n) WHERE id(n) = $id
MATCH (m:{{ label }}) WHERE m.{{ name }} = n.{{ name }} AND m <> n
WITH n, m LIMIT $most
RETURN m.{{ key }} AS key, [n.{{ name }}] AS between,
{% include "review/class.cypher" %}
