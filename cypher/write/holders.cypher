// For each of these runs, the keys of the nodes that carry its guarantee.
MATCH (n:{{ label }})
WHERE n.{{ run }} IN $runs AND n.{{ bound }} IS NOT NULL
RETURN n.{{ run }} AS run, collect(n.{{ key }}) AS keys
