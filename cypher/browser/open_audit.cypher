// The open audit
// Keys only: a node itself would show its prediction, and sway whoever answers.
MATCH (audit:GraphvalAudit)
WHERE audit.status IN ['open', 'standing']
  AND audit.node_label IN keys({ {{ label }}: 1 }) AND audit.target IN keys({ {{ target }}: 1 })
WITH audit ORDER BY audit.started_at DESC LIMIT 1
MATCH (n:{{ label }})
WHERE n.{{ gv.audit }} = audit.id
RETURN audit.id AS audit, n.{{ key }} AS key
ORDER BY key
