// One part of the internal ids of the nodes with the label, each with its key. An id is never trusted without the key.
MATCH (n:{{ label }})
WHERE id(n) % $parts = $part AND n.{{ key }} IS NOT NULL
RETURN collect(id(n)) AS ids, collect(n.{{ key }}) AS keys
