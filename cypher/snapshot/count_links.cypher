// How many relationships of the type leave, and how many reach, the nodes with the label. Both come from the count store.
CALL () { MATCH (:{{ label }})-[r:{{ type }}]->() RETURN count(r) AS leaving }
CALL () { MATCH ()-[r:{{ type }}]->(:{{ label }}) RETURN count(r) AS arriving }
RETURN leaving, arriving
