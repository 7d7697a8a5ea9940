// The relationships of one type that leave a batch of nodes, as parallel lists. Each link is one integer: its source's
// place in the batch times $scale, plus its target's id. The client checks the far ends, which is much faster than
// reading them here. A weight that is no number comes back as NaN.
UNWIND range(0, size($ids) - 1) AS place
WITH $ids[place] AS source, place * $scale AS offset
MATCH (n)-[r:{{ type }}]->(m)
WHERE id(n) = source
RETURN collect(offset + id(m)) AS links
{% if weight %}
     , collect(coalesce(toFloatOrNull(r.{{ weight }}), NaN)) AS weights
{% endif %}
