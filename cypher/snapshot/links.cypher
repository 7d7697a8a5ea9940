// The relationships of one type at a batch of nodes, as parallel lists. Each is one integer: its node's place in the
// batch times $scale, plus the id of its far end. The client checks the far ends of direct links, which is much faster
// than reading them here. A gap comes back as NaN, because collect() would drop a null.
// With `passing`, the far end is a node on the way, such as a transaction, and may hold the weight or the time.
// With `by_id`, the batch is a range of the relationships' own ids, and both ends come back as they are.
{% if by_id %}
MATCH (n)-[r:{{ type }}]->(m)
WHERE id(r) IN range($first, $last)
RETURN collect(id(n)) AS sources, collect(id(m)) AS links
{% else %}
UNWIND range(0, size($ids) - 1) AS place
WITH $ids[place] AS source, place * $scale AS offset
MATCH (n){% if direction == "in" %}<{% endif %}-[r:{{ type }}]-{% if direction == "out" %}>{% endif %}(m{% if label %}:{{ label }}{% endif %})
WHERE id(n) = source{% if not loops %} AND m <> n{% endif +%}
RETURN collect(offset + id(m)) AS links
{% endif %}
{% if weight %}
     , collect(coalesce(toFloatOrNull(r.{{ weight }}), {% if passing %}toFloatOrNull(m.{{ weight }}), {% endif %}NaN)) AS weights
{% endif %}
{% if link_time %}
     , collect(coalesce(r.{{ link_time }}, {% if passing %}m.{{ link_time }}, {% endif %}NaN)) AS times
{% endif %}
{% if time %}
     , collect(coalesce(m.{{ time }}, NaN)) AS far_times
{% endif %}
{% if values %}
     , collect(coalesce({% if label %}m{% else %}r{% endif %}[$property], NaN)) AS values
{% endif %}
