// For each node of a batch and each class among its neighbours: how many they are, and the weight of the links to them.
// The class is the property `shown`, or else one of the node labels $class_labels. No class comes back as "".
{% include "aggregates/batch.cypher" %}
CALL (n) {
{% if types %}
  MATCH (n){% if direction == "in" %}<{% endif %}-[r:{% for type in types %}{{ type }}{% if not loop.last %}|{% endif %}{% endfor %}]-{% if direction == "out" %}>{% endif %}(m:{{ label }})
  {% if weight %}
  WITH m, toFloatOrNull(r.{{ weight }}) AS given
  RETURN m, CASE WHEN 0 <= given <= $largest_weight THEN given ELSE $default_weight END AS weight
  {% else %}
  RETURN m, 1.0 AS weight
  {% endif %}
{% endif %}
{% for via in vias %}
  {% if types or not loop.first %}
  UNION ALL
  {% endif %}
  MATCH (n)-[:{{ via.type }}]-(shared{% if via.through %}:{{ via.through }}{% endif %})
  WHERE shared <> n AND NOT id(shared) IN $hubs.{{ via.name }}
  WITH DISTINCT shared
  MATCH (shared)-[:{{ via.type }}]-(m:{{ label }})
  WHERE m <> shared
  WITH DISTINCT shared, m
  RETURN m, $shared_weight AS weight
{% endfor %}
}
WITH i, m, weight
WHERE m <> n AND weight > 0
WITH i, m, {% if count_once %}max{% else %}sum{% endif %}(weight) AS weight
WITH i, count(*) AS neighbours, sum(weight) AS weight,
     coalesce({% if shown %}m.{{ shown }}{% else %}head([name IN labels(m) WHERE name IN $class_labels]){% endif %}, "") AS class
RETURN collect(i) AS rows, collect(class) AS classes, collect(neighbours) AS counts, collect(weight) AS sums
