// For each of these runs and series, the keys of the nodes that carry its guarantee.
MATCH (n:{{ label }})
WITH n, CASE WHEN n.{{ error_bound }} IS NULL THEN n.{{ series }} ELSE n.{{ run }} END AS run
WHERE run IN $runs
RETURN run, collect(n.{{ key }}) AS keys
