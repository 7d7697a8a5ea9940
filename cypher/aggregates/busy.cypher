// The shared nodes around a batch that have enough relationships to be hubs. The store knows these degrees without counting.
{% include "aggregates/batch.cypher" %}
MATCH (n)-[:{{ type }}]-(shared{% if through %}:{{ through }}{% endif %})
WHERE shared <> n
WITH DISTINCT shared
WHERE COUNT { (shared)-[:{{ type }}]-() } > $max_hub
RETURN collect(id(shared)) AS ids
