// Lock a load's record for one batch, and only then say who owns it.
MATCH (load:GraphvalLoad {id: $id})
SET load.updated = datetime()
RETURN load.owner AS owner
