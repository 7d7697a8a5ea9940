// The nodes, such as devices or cards, that a batch of nodes reach by one relationship type in either direction.
// Each pair is one integer, as in links.cypher.
UNWIND range(0, size($ids) - 1) AS place
WITH $ids[place] AS source, place * $scale AS offset
MATCH (n)-[:{{ type }}]-(m{% if through %}:{{ through }}{% endif %})
WHERE id(n) = source AND m <> n
RETURN collect(offset + id(m)) AS links
