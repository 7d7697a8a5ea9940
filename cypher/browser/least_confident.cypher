// Least confident predictions
MATCH (n:{{ label }})
WHERE n.{{ gv.confidence }} IS NOT NULL
WITH n ORDER BY n.{{ gv.confidence }} LIMIT 50
RETURN n.{{ key }} AS key, n.{{ gv.predicted }} AS predicted,
  n.{{ gv.confidence }} AS confidence, n.{{ gv.run }} AS run
