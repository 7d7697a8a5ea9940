// Cohorts
// The nodes of each cohort, and how many of them were predicted as each class. Without cohorts, there is one row.
MATCH (n:{{ label }})
WITH n.{{ cohort }} AS cohort, n.{{ gv.predicted }} AS class,
  count(*) AS nodes, count(n.{{ gv.predicted }}) AS predicted
ORDER BY predicted DESC
RETURN cohort, sum(nodes) AS nodes, sum(predicted) AS predicted,
  collect(toString(class) + ': ' + toString(predicted))[..10] AS predicted_as
ORDER BY nodes DESC LIMIT 200
