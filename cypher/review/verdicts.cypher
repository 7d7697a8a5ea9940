// The task's verdicts, oldest first.
MATCH (verdict:GraphvalVerdict {node_label: $node_label, target: $target})
WITH verdict ORDER BY verdict.at, id(verdict)
RETURN collect([verdict.key, verdict.answer, verdict.at, verdict.by, verdict.source, verdict.note]) AS verdicts
