// Keep a score on the nodes that have none yet. The first SET locks a node, so of two scores at once only one is kept.
UNWIND $rows AS row
MATCH (n)
WHERE id(n) = row.id AND coalesce(n:{{ label }} AND n.{{ key }} = row.key, false)
SET n.{{ scored }} = true
WITH n, row WHERE n.{{ first }} IS NULL
SET n.{{ first }} = row.class, n.{{ first_confidence }} = row.confidence, n.{{ first_flagged }} = row.flagged,
    n.{{ first_run }} = $run_id, n.{{ first_at }} = $at
RETURN count(*) AS written
