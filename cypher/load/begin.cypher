// Record a load as under way.
MERGE (load:GraphvalLoad {id: $record.id})
SET load += $record, load.status = 'loading', load.started = datetime()
