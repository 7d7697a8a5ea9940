// The nodes, such as devices or cards, that a batch of nodes reach by one relationship type in either direction.
UNWIND $ids AS source
MATCH (n)-[:{{ type }}]-(m{% if through %}:{{ through }}{% endif %})
WHERE id(n) = source AND m <> n
RETURN collect(source) AS sources, collect(id(m)) AS targets
