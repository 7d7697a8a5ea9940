// Which rows of one load are stored as links that leave one block of nodes.
MATCH (node:{{ label }})
WHERE id(node) / $size = $block
CALL (node) {
  MATCH (node)-[link:{{ type }}]->()
  WHERE link.gv_load / $rows_per_load = $number
  RETURN link.gv_load % $rows_per_load AS row
}
RETURN collect(row) AS rows
