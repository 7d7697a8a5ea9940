// How many relationships have the type, or any type, from the count store.
MATCH ()-[r{% if type %}:{{ type }}{% endif %}]->()
RETURN count(r) AS count
