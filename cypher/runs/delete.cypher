// Delete a task's records of one kind. DELETE, not DETACH DELETE: a record that a user has linked to stays.
MATCH (record:{{ kind }} {node_label: $node_label, target: $target})
WHERE NOT EXISTS { (record)--() }
OPTIONAL MATCH (state:GraphvalState {id: record.id})
WITH record, state, record.id AS id
DELETE record, state
RETURN collect(id) AS ids
