// The property names on some of the relationships of the nodes with the label.
MATCH (:{{ label }})-[r]-()
WITH r LIMIT 20000
UNWIND keys(r) AS name
RETURN collect(DISTINCT name) AS names
