// By type, the relationships from a batch of nodes to nodes with the label: self-loops, links, and links with no usable weight.
{% include "aggregates/batch.cypher" %}
MATCH (n)-[r:{% for type in types %}{{ type }}{% if not loop.last %}|{% endif %}{% endfor %}]->(m:{{ label }})
WITH type(r) AS type, m = n AS loop,
     {% if weight %}coalesce(0 <= toFloatOrNull(r.{{ weight }}) <= $largest_weight, false){% else %}true{% endif %} AS usable
RETURN type, loop, usable, count(*) AS count
