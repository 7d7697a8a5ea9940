// Set properties on a batch of nodes, found by internal id and confirmed by key, which needs no index.
// coalesce hides the key from the planner, which would take any index on it, though that is slower.
// $p0, $p1... hold a list for each varying property, and then a value for each constant one. Null removes a property.
// The node labels `unmarks` come off, and each node gets the one of `marks` that $marks names.
UNWIND range(0, size($ids) - 1) AS i
MATCH (n)
WHERE id(n) = $ids[i] AND coalesce(n:{{ label }} AND n.{{ key }} = $keys[i], false)
SET n += {
{% for name in varying + constant %}
  {{ name }}: ${{ "p" ~ loop.index0 }}{% if name in varying %}[i]{% endif %}{% if not loop.last %},{% endif +%}
{% endfor %}
}
{% if unmarks %}
REMOVE n{% for mark in unmarks %}:{{ mark }}{% endfor +%}
{% endif %}
{% if marks %}
WITH n, $marks[i] AS mark, $mark_names AS names
{% for mark in marks %}
FOREACH (_ IN CASE mark WHEN names.{{ mark }} THEN [1] ELSE [] END | SET n:{{ mark }})
{% endfor %}
{% endif %}
RETURN collect(id(n)) AS written
