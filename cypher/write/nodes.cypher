// Set properties on a batch of nodes, found by internal id and confirmed by key, which needs no index.
// $columns maps each varying property to a list, and $constants holds the others. Null removes a property.
// The node labels `unmarks` come off, and each node gets the one of `marks` that $marks names.
WITH $columns AS columns
UNWIND range(0, size($ids) - 1) AS i
MATCH (n)
WHERE id(n) = $ids[i]
WITH n, i, columns
WHERE n:{{ label }} AND n.{{ key }} = $keys[i]
SET n += $constants{% for name in varying %}, n.{{ name }} = columns.{{ name }}[i]{% endfor +%}
{% if unmarks %}
REMOVE n{% for mark in unmarks %}:{{ mark }}{% endfor +%}
{% endif %}
{% if marks %}
WITH n, $marks[i] AS mark, $mark_names AS names
{% for mark in marks %}
FOREACH (_ IN CASE mark WHEN names.{{ mark }} THEN [1] ELSE [] END | SET n:{{ mark }})
{% endfor %}
{% endif %}
RETURN count(n) AS written
