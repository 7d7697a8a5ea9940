// Counts what joins the nodes of two node labels: nodes that have both, relationships, and pairs that share a hub.
// A relationship counts if its type is in $types, or if that list is empty.
CALL () {
  MATCH (n:{{ first }}:{{ second }})
  RETURN count(n) AS shared
}
CALL () {
  MATCH (:{{ first }})-[r]-(:{{ second }})
  WHERE size($types) = 0 OR type(r) IN $types
  RETURN count(DISTINCT r) AS relationships
}
CALL () {
  UNWIND $hubs AS via
  MATCH (a:{{ first }})-[r]-(hub)
  WHERE type(r) = via.type AND (via.label IS NULL OR via.label IN labels(hub))
  WITH via, hub, count(DISTINCT a) AS here
  MATCH (hub)-[r]-(b:{{ second }})
  WHERE type(r) = via.type
  WITH via, hub, here, count(DISTINCT b) AS there
  WHERE here <= via.most AND there <= via.most
  RETURN sum(here * there) AS pairs
}
RETURN shared, relationships + pairs AS links
