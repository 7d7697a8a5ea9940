// What one part of the nodes with the label hold of earlier predictions, as parallel lists.
// A state is 0 for nothing, 2 if each of `constant` has its value in $p0, $p1... (null for absent), and otherwise 1.
// `compared` are the properties to return. A gap comes back as NaN, because collect() would drop a null.
MATCH (n:{{ label }})
WHERE id(n) % $parts = $part
RETURN collect(id(n)) AS ids, collect(coalesce(n.{{ key }}, NaN)) AS keys,
  collect(CASE
{% if compared %}
    WHEN true{% for name, value in constant.items() %} AND n.{{ name }} {% if value is none %}IS NULL{% else %}= ${{ "p" ~ loop.index0 }}{% endif %}{% endfor %} THEN 2
{% endif %}
    WHEN false{% for name in properties %} OR n.{{ name }} IS NOT NULL{% endfor %}{% for mark in marks %} OR n:{{ mark }}{% endfor %} THEN 1
    ELSE 0 END) AS states,
  [{% for name in compared %}collect(coalesce(n.{{ name }}, NaN)){% if not loop.last %}, {% endif %}{% endfor %}] AS columns
{% if compared and marks %}
  , collect([name IN labels(n) WHERE name IN $marks]) AS marks
{% endif %}
