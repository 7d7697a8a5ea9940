// Latest runs
// A ceiling is shown only for a complete run with a guarantee, and is rounded up.
MATCH (run:GraphvalRun)
WHERE run.node_label IN keys({ {{ label }}: 1 }) AND run.target IN keys({ {{ target }}: 1 })
OPTIONAL MATCH (audit:GraphvalAudit {id: run.rests_on})
WITH run, coalesce(run.lost_as = 'lapsed' OR datetime(audit.lapses_at) <= datetime(), false) AS lapsed
WITH run, lapsed, run.status = 'complete' AND run.guaranteed AND NOT lapsed AS holds
ORDER BY run.started_at DESC LIMIT 30
RETURN run.id AS run, run.kind AS kind,
  CASE WHEN run.status <> 'complete' THEN 'unfinished'
       WHEN run.kind <> 'validate' THEN 'no bound'
       WHEN lapsed THEN 'lapsed'
       WHEN run.lost_as = 'suspended' THEN 'suspended'
       WHEN run.withdrawn IS NOT NULL THEN 'withdrawn'
       WHEN NOT run.guaranteed THEN 'estimate only'
       WHEN run.vacuous THEN 'says nothing'
       WHEN NOT run.limits_met THEN 'over a limit'
       WHEN run.basis = 'assumed' OR run.basis IS NULL AND run.method <> 'audit' AND run.design = 'uniform'
         THEN 'if labels are random'
       ELSE 'guaranteed' END AS outcome,
  CASE WHEN holds THEN run.max_errors END AS max_errors,
  run.working AS predictions,
  CASE WHEN holds THEN ceil(10000.0 * run.max_errors / run.working) / 100 END AS max_percent_wrong,
  CASE WHEN holds THEN run.delta END AS delta,
  run.method AS method, run.classifier AS classifier, run.predictions_written AS written
