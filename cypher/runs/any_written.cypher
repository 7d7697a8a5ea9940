// One run, series or audit that a node names. No node is read if the database has never had one of these $names.
CALL db.propertyKeys() YIELD propertyKey
WHERE propertyKey IN $names
WITH propertyKey LIMIT 1
MATCH (n:{{ label }})
WITH coalesce(n.{{ run }}, n.{{ series }}, n.{{ audit }}) AS id
WHERE id IS NOT NULL
RETURN id LIMIT 1
