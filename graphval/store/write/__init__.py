"""Results onto the nodes, and off again."""
