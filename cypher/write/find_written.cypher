// The nodes that have any of the properties, apart from those whose prediction is from one of the $kept runs.
MATCH (n:{{ label }})
WHERE (n.{{ run }} IS NULL OR NOT n.{{ run }} IN $kept)
  AND ({% for name in properties %}n.{{ name }} IS NOT NULL{% if not loop.last %} OR {% endif %}{% endfor %}{% for mark in marks %} OR n:{{ mark }}{% endfor %})
WITH n LIMIT $most
RETURN collect(id(n)) AS ids
