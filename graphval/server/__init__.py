"""The local Neo4j that graphval starts when none is configured."""
