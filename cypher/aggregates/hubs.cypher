// Those of some shared nodes that join more than $max_hub nodes with the label, and how many they join.
UNWIND $ids AS id
MATCH (shared)
WHERE id(shared) = id
CALL (shared) {
  MATCH (shared)-[:{{ type }}]-(m:{{ label }})
  WHERE m <> shared
  RETURN count(DISTINCT m) AS size
}
WITH id, size
WHERE size > $max_hub
RETURN id, size
