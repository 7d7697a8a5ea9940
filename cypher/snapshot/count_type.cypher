// How many relationships have the type, from the count store.
MATCH ()-[r:{{ type }}]->()
RETURN count(r) AS count
