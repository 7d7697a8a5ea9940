"""The immutable snapshot of a network, its parts, and the task that says where it is."""
