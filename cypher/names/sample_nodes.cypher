// The plain properties of some of the nodes with the label, to guess at keys and targets. Lists are left out.
MATCH (n:{{ label }})
WITH n LIMIT $most
RETURN collect([name IN keys(n) WHERE n[name] IS :: STRING | INTEGER | BOOLEAN | [name, left(toString(n[name]), 200)]]) AS nodes
