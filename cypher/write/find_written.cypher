// The nodes that have any of the properties, and whose prediction is from one of $runs or, unless $listed, is not.
MATCH (n:{{ label }})
WHERE coalesce(n.{{ run }} IN $runs, false) = $listed{% if scope %} AND n.{{ scope }} = true{% endif +%}
  AND ({% for name in properties %}n.{{ name }} IS NOT NULL{% if not loop.last %} OR {% endif %}{% endfor %}{% for mark in marks %} OR n:{{ mark }}{% endfor %})
WITH n LIMIT $most
RETURN collect(id(n)) AS ids
