// The property names on some of the nodes with the label.
MATCH (n:{{ label }})
WITH n LIMIT 20000
UNWIND keys(n) AS name
RETURN collect(DISTINCT name) AS names
