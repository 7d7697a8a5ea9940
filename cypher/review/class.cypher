// Part of a query: the known class of the node m, wherever the task keeps it.
{% if by_labels %}
  head([name IN labels(m) WHERE name IN $class_labels]) AS class
{% elif class_link %}
  [(m)-[:{{ class_link.type }}]-(class:{{ class_link.label }}) | class.{{ class_link.property }}] AS class
{% else %}
  m.{{ target }} AS class
{% endif %}
