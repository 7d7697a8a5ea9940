// Create nodes from parallel lists. A null sets no property.
UNWIND range(0, size($keys) - 1) AS row
CREATE (:{{ label }} {
{% for name in names %}
  {{ name }}: ${{ "p" ~ loop.index0 }}[row],
{% endfor %}
  {{ key }}: $keys[row],
  gv_load: $label
})
