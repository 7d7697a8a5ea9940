// Set the status of some loads.
MATCH (load:GraphvalLoad)
WHERE load.id IN $ids
SET load.status = $status
