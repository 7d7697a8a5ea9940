// The id of the task's last run whose predictions were written whole, among those with this --scope if there are any.
MATCH (run:GraphvalRun {node_label: $node_label, target: $target, status: 'complete', predictions_written: true})
RETURN run.id AS id
ORDER BY coalesce(run.scope, '') = $scope DESC, coalesce(run.number, 0) DESC, run.started_at DESC
LIMIT 1
