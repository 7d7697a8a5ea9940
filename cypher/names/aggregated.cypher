// Whether any relationship of the type at a node with the label, or with `far` any node at its far end, has the
// property. And the names that some of them do have.
RETURN EXISTS {
  MATCH (:{{ label }})-[r:{{ type }}]-(m{% if far %}:{{ far }}{% endif %})
  WHERE {% if far %}m{% else %}r{% endif %}[$property] IS NOT NULL
} AS found, COLLECT {
  MATCH (:{{ label }})-[r:{{ type }}]-(m{% if far %}:{{ far }}{% endif %})
  WITH {% if far %}m{% else %}r{% endif %} AS holder LIMIT 1000
  UNWIND keys(holder) AS name
  RETURN DISTINCT name
} AS names
