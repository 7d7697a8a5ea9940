// What the runs for a target have written, by node label.
MATCH (run:GraphvalRun {target: $target})
RETURN run.id AS id, run.node_label AS node_label, run.series AS series,
       coalesce(run.node_properties, []) AS properties, coalesce(run.node_labels, []) AS marks
