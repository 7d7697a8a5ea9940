// For --same: at most $most of the nodes that have each of these values. Without an index, this reads the nodes once.
MATCH (m:{{ label }})
WHERE m.{{ name }} IN $values
WITH m.{{ name }} AS value, collect(id(m)) AS far
RETURN value, far[-$most..] AS far
