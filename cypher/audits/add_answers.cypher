// Add answers to the end of an audit's log. The first SET takes the lock, so no two answers get the same number.
MATCH (audit:GraphvalAudit {id: $id})
SET audit.revision = coalesce(audit.revision, 0) + $revisions
WITH audit, coalesce(audit.logged, 0) AS first
SET audit.logged = first + size($answers) - $older
FOREACH (i IN range(0, size($answers) - 1) |
  CREATE (answer:GraphvalAnswer {audit: audit.id, node_label: audit.node_label, target: audit.target})
  SET answer += $answers[i], answer.number = CASE WHEN i < $older THEN i ELSE first + i END - $older)
RETURN audit.logged AS logged
