// Lock the task's audits until the transaction ends. Each lock raises the revision, so others see that they are behind.
MATCH (audit:GraphvalAudit {node_label: $node_label, target: $target})
WITH audit ORDER BY audit.id
SET audit.revision = coalesce(audit.revision, 0) + 1
RETURN audit.id AS id, audit.revision AS revision
