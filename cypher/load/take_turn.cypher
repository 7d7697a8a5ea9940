// Become the only writer. This waits for a batch that a killed load had begun to commit.
MERGE (turn:GraphvalLoad {id: 'turn'})
SET turn.owner = $owner
