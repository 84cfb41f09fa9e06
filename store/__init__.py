"""The graph schema, over Neo4j and the embedded database."""
