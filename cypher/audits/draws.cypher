// What an audit drew. From format 3 on, its large arrays are in pieces of their own, and its answers are not here.
MATCH (state:GraphvalState {id: $id})
WHERE state.data IS NOT NULL
RETURN state.data AS data
