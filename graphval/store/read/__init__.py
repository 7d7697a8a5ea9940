"""From a task to its network."""
