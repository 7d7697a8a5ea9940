// Which node labels some relationships of one type join, with the plain properties of a few of them and their far ends.
MATCH (n{% if label %}:{{ label }}{% endif %}){% if direction == "in" %}<{% endif %}-[r:{{ type }}]-{% if direction == "out" %}>{% endif %}(m)
WITH n, r, m LIMIT $most
WITH labels(n) AS near, labels(m) AS far, count(*) AS count,
     collect(r)[..$few] AS links, collect(DISTINCT m)[..$few] AS ends
RETURN near, far, count, [holders IN [links, ends] | [holder IN holders | [name IN keys(holder)
  WHERE holder[name] IS :: STRING | INTEGER | FLOAT | BOOLEAN | DATE | LOCAL DATETIME | ZONED DATETIME
  | [name, CASE WHEN holder[name] IS :: STRING THEN left(holder[name], 200) END]]]] AS properties
