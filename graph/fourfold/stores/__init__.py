"""The protocol for storing notes and links, and its SQLite and Neo4j implementations."""
