"""Everything that talks to Neo4j: Cypher in, values out."""
