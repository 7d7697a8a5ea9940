// At most $most of each node's relationships of one type, as parallel lists: the far ends, whether each goes out,
// and its weight. The client checks the far ends' node label when it reads them.
UNWIND $ids AS near
MATCH (n) WHERE id(n) = near
CALL (n) {
  MATCH (n)-[r:{{ type }}]-(m)
  WITH n, r, m LIMIT $most
  RETURN collect(CASE WHEN startNode(r) = n THEN id(m) ELSE -1 - id(m) END) AS far
{% if weight %}
       , collect(coalesce(toFloatOrNull(r.{{ weight }}), NaN)) AS weights
{% endif %}
}
RETURN collect(near) AS near, collect(far) AS far{% if weight %}, collect(weights) AS weights{% endif %}
