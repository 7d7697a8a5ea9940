// The nodes with these keys, and some of their properties. Without an index on the key, this reads the nodes once.
MATCH (n:{{ label }})
WHERE n.{{ key }} IN $keys
RETURN n.{{ key }} AS key, id(n) AS id, [name IN $properties | n[name]] AS values
