// All that a later bound needs of an audit.
MATCH (state:GraphvalState {id: $id})
WHERE state.data IS NOT NULL
RETURN state.data AS data
