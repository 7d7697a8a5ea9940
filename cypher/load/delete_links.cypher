// Delete one batch of the links that some loads created.
MATCH ()-[link:{{ type }}]->()
WHERE link.gv_load / $rows_per_load IN $numbers
WITH link LIMIT $size
DELETE link
RETURN count(*) AS deleted
