// Delete pieces, unless the draws of the audit that owns them need them. The SET locks those draws meanwhile.
OPTIONAL MATCH (state:GraphvalState {id: $owner})
SET state.id = state.id
WITH coalesce(state.pieces, []) AS needed
MATCH (piece:GraphvalPiece {owner: $owner})
WHERE piece.digest IN $digests AND NOT piece.digest IN needed AND NOT EXISTS { (piece)--() }
DELETE piece
