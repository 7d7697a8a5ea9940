// The nodes that have any of the properties, and whose run or series is one of $runs or, unless $listed, is not.
{% if among %}
UNWIND $among AS wanted
MATCH (n)
WHERE id(n) = wanted
WITH n WHERE n:{{ label }} AND
{% else %}
MATCH (n:{{ label }})
WHERE
{% endif %}
  coalesce(coalesce(n.{{ run }}, n.{{ series }}) IN $runs, false) = $listed{% if scope %} AND n.{{ scope }} = true{% endif +%}
  AND ({% for name in properties %}n.{{ name }} IS NOT NULL{% if not loop.last %} OR {% endif %}{% endfor %}{% for mark in marks %} OR n:{{ mark }}{% endfor %})
WITH n LIMIT $most
RETURN collect(id(n)) AS ids
