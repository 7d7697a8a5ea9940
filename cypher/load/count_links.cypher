// How many links of a type leave a node label, and how many of them one load created.
MATCH (:{{ label }})-[link:{{ type }}]->()
RETURN count(*) AS links, count(CASE WHEN link.gv_load / $rows_per_load = $number THEN 1 END) AS own
