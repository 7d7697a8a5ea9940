// Properties of a batch of nodes, as parallel lists. List comprehensions keep the nulls that collect() would drop.
// The names are a parameter, because the plan of a query that spelled out a thousand of them would fill the heap.
// With class labels or a class link, `marks` holds the classes that each node has.
UNWIND $ids AS wanted
MATCH (n:{{ label }})
WHERE id(n) = wanted
WITH collect(n) AS nodes
RETURN [n IN nodes | id(n)] AS ids, [name IN $properties | [n IN nodes | n[name]]] AS columns
{% if by_labels %}
     , [n IN nodes | [name IN labels(n) WHERE name IN $class_labels]] AS marks
{% elif class_link %}
     , [n IN nodes | [(n)-[:{{ class_link.type }}]-(class:{{ class_link.label }}) | class.{{ class_link.property }}]] AS marks
{% endif %}
