// Create nodes from parallel lists. A null sets no property.
// `gv_columns` lists the properties that loads set, so that `--replace` can tell what people added.
UNWIND range(0, size($keys) - 1) AS row
CREATE (node:{{ label }} {
{% for name in names %}
  {{ name }}: ${{ "p" ~ loop.index0 }}[row],
{% endfor %}
  {{ key }}: $keys[row],
  gv_load: $label
})
SET node.gv_columns = [name IN keys(node) WHERE name <> 'gv_load']
