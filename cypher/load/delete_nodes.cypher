// Delete one batch of the nodes that loads created. With no DETACH, a link made meanwhile stops it.
MATCH (node:{{ label }})
WHERE node.gv_load = $label
WITH node LIMIT $size
DELETE node
RETURN count(*) AS deleted
