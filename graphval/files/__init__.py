"""Reading and writing tables and graph files."""
