// The first of $properties that no node with the label has.
UNWIND $properties AS name
WITH name WHERE NOT EXISTS { MATCH (n:{{ label }}) WHERE n[name] IS NOT NULL }
RETURN name LIMIT 1
