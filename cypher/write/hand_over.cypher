// Make one run, and no other, the one that a series' nodes stand for.
MATCH (run:GraphvalRun)
WHERE run.id = $id OR run.series = $series
SET run.series = CASE WHEN run.id = $id THEN $series END
