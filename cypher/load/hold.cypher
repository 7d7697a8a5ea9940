// Lock the turn until this batch has committed, and only then say whose it is.
MATCH (turn:GraphvalLoad {id: 'turn'})
SET turn.updated = datetime()
RETURN turn.owner AS owner
