// Note that the nodes no longer hold what these runs promised.
MATCH (run:GraphvalRun)
WHERE run.id IN $ids
REMOVE run.to_strip
