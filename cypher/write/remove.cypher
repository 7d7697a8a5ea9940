// Remove graphval's properties and node labels from a batch of nodes. With `heir`, they then name that run.
UNWIND $ids AS wanted
MATCH (n)
WHERE id(n) = wanted
WITH n WHERE n:{{ label }} AND coalesce(coalesce(n.{{ run }}, n.{{ series }}) IN $runs, false) = $listed
REMOVE {% for name in properties %}n.{{ name }}{% if not loop.last %}, {% endif %}{% endfor %}{% for mark in marks %}, n:{{ mark }}{% endfor +%}
{% if heir %}
SET n.{{ run }} = $heir
{% endif %}
