// Store what an audit drew, and name the pieces that it needs.
MATCH (audit:GraphvalAudit {id: $id})
MERGE (state:GraphvalState {id: $id})
SET state += {node_label: audit.node_label, target: audit.target, format: $format, data: $data, pieces: $pieces}
