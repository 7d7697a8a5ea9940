// Delete records, with the draws and answers of those that are audits.
// DELETE, not DETACH DELETE: a node that a user has linked to stays, and a record is then marked as left over.
MATCH (record:{{ kind }})
WHERE record.id IN $ids
SET record.left_over = true
WITH record WHERE NOT EXISTS { (record)--() }
WITH record, record.id AS id
DELETE record
WITH collect(id) AS ids
CALL (ids) {
  MATCH (state:GraphvalState) WHERE state.id IN ids AND NOT EXISTS { (state)--() }
  DELETE state
}
CALL (ids) {
  MATCH (answer:GraphvalAnswer) WHERE answer.audit IN ids AND NOT EXISTS { (answer)--() }
  DELETE answer
}
RETURN ids
