// Remove graphval's properties and node labels from a batch of nodes.
UNWIND $ids AS wanted
MATCH (n)
WHERE id(n) = wanted
WITH n WHERE n:{{ label }} AND coalesce(n.{{ run }} IN $runs, false) = $listed
REMOVE {% for name in properties %}n.{{ name }}{% if not loop.last %}, {% endif %}{% endfor %}{% for mark in marks %}, n:{{ mark }}{% endfor +%}
