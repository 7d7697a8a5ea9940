// What earlier loads recorded.
MATCH (load:GraphvalLoad)
WHERE load.format IS NOT NULL
RETURN properties(load) AS record
