// How many loads of the node label $label began and have not finished.
MATCH (load:GraphvalLoad {node_label: $label, status: 'loading'})
RETURN count(load) AS count
