// At most $most of the relationships at each node that one step of a path can follow.
UNWIND $ids AS near
MATCH (n) WHERE id(n) = near
CALL (n) {
  MATCH (n){% if direction == "in" %}<{% endif %}-[r:{{ type }}]-{% if direction == "out" %}>{% endif %}(m{% if label %}:{{ label }}{% endif %})
  WHERE m <> n
  WITH r, m LIMIT $most
  RETURN collect(id(m)) AS far
{% if weight %}
       , collect(coalesce(toFloatOrNull(r.{{ weight }}), {% if not last %}toFloatOrNull(m.{{ weight }}), {% endif %}NaN)) AS weights
{% endif %}
}
RETURN collect(near) AS near, collect(far) AS far{% if weight %}, collect(weights) AS weights{% endif %}
