// One part of the internal ids of the nodes with the label.
MATCH (n:{{ label }})
WHERE id(n) % $parts = $part
RETURN collect(id(n)) AS ids
