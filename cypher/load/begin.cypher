// Record a load as under way, and take it over from any process that was interrupted.
MERGE (load:GraphvalLoad {id: $record.id})
SET load += $record, load.owner = $owner, load.status = 'loading', load.started = datetime()
