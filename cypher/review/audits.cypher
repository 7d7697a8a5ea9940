// The task's audits, newest first, with just enough to tell whether a copy of one is up to date.
MATCH (audit:GraphvalAudit {node_label: $node_label, target: $target})
WITH audit ORDER BY audit.started_at DESC, audit.id DESC
RETURN audit.id AS id, audit.size AS size, coalesce(audit.logged, 0) AS logged
