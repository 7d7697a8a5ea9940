// Delete the records of some loads.
MATCH (load:GraphvalLoad)
WHERE load.id IN $ids
DELETE load
