"""From files to nodes and relationships."""
