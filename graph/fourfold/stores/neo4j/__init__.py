"""The team's store: the graph, its vectors and its full text in one Neo4j database."""

from fourfold.stores.neo4j.store import Neo4jStore

__all__ = ["Neo4jStore"]
