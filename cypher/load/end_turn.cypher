// Give up the turn, unless another load has taken it.
MATCH (turn:GraphvalLoad {id: 'turn', owner: $owner})
DELETE turn
