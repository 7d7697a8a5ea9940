// Set properties of nodes that exist. A node that no load created gains properties, and loses no value.
UNWIND range(0, size($keys) - 1) AS row
MATCH (node:{{ label }} { {{ key }}: $keys[row] })
WITH node, $values[row] AS given, properties(node) AS before
SET node += given
SET node += CASE WHEN before.gv_load = $label THEN {} ELSE before END
WITH node, given, before, properties(node) AS after
SET node.gv_columns = before.gv_columns + [name IN keys(given) WHERE NOT name IN before.gv_columns]
RETURN
  count(CASE WHEN after <> before THEN 1 END) AS changed,
  count(CASE WHEN any(name IN $names WHERE name IN keys(after) AND NOT coalesce(after[name] = given[name], false))
    THEN 1 END) AS kept
