// A node's relationships of one type, with the properties that the task names and no others, and how many there are.
// Of a busy node it reads only $scanned, and returns the newest of those.
MATCH (n) WHERE id(n) = $id
CALL (n) {
  MATCH (n)-[link:{{ type }}]-(far{% if far %}:{{ far }}{% endif %})
  WITH link, far LIMIT $scanned
  WITH link, far ORDER BY coalesce(link[$link_time], far[$time]) DESC, elementId(link) LIMIT $most
  RETURN collect({
    outgoing: startNode(link) = n,
    other: coalesce(far.{{ key }}, far.id, far.name),
    values: [name IN $link_properties | link[name]] + [name IN $far_properties | far[name]]
  }) AS rows
}
RETURN rows, COUNT { (n)-[:{{ type }}]-() } AS total
