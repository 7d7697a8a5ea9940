// The relationships of one type that leave a batch of nodes, as parallel lists. The client checks the far ends,
// which is much faster than reading them here. A weight that is no number comes back as NaN.
UNWIND $ids AS source
MATCH (n)-[r:{{ type }}]->(m)
WHERE id(n) = source
RETURN collect(source) AS sources, collect(id(m)) AS targets
{% if weight %}
     , collect(coalesce(toFloatOrNull(r.{{ weight }}), NaN)) AS weights
{% endif %}
