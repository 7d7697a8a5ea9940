// Each node of a batch as n, found by internal id and confirmed by key, which needs no index.
UNWIND range(0, size($ids) - 1) AS i
MATCH (n)
WHERE id(n) = $ids[i]
WITH n, i
WHERE n:{{ label }} AND n.{{ key }} = $keys[i]

