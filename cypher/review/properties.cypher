// Some properties of one node, found by internal id and confirmed by key, which needs no index.
MATCH (n)
WHERE id(n) = $id AND coalesce(n:{{ label }} AND n.{{ key }} = $key, false)
RETURN [name IN $properties | n[name]] AS values
