// How many of the links that one load created have each property.
MATCH ()-[link:{{ type }}]->()
WHERE link.gv_load / $rows_per_load = $number
UNWIND keys(link) AS name
RETURN name, count(*) AS links
