// Delete the links of one type that a load made for these nodes, whose rows now name other nodes.
UNWIND $keys AS key
MATCH (:{{ label }} { {{ key }}: key })-[link:{{ type }}]->()
WHERE link.gv_load IS NOT NULL
DELETE link
