// How many relationships have an id of $count or more, counted up to $most, and the highest of those ids.
MATCH ()-[r]->()
WHERE id(r) >= $count
WITH id(r) AS id LIMIT $most
RETURN count(id) AS beyond, coalesce(max(id), $count - 1) AS last
