// Store pieces. Repeating it changes nothing.
UNWIND $pieces AS given
MERGE (piece:GraphvalPiece {owner: $owner, digest: given[0]})
SET piece.data = given[1]
