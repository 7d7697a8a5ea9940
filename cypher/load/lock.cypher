// Wait for any other load. This is never committed, so the lock ends with its transaction or its process.
MERGE (lock:GraphvalLoad {id: 'lock'})
SET lock.held = true
