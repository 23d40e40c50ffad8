"""Candidates by vector and by words: a scan of a small scope, and otherwise the shelf's index."""

import sys
from collections import defaultdict
from collections.abc import Sequence

from fourfold.model.scope import Scope
from fourfold.stores.interface import Filter, Vectors
from fourfold.stores.neo4j.clauses import NOTE_PASSES, PASSAGE_COVERED, filtered, selection
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.names import shelf_label, tokens, vector_property
from fourfold.stores.neo4j.shelves import Index, Indexes, vector_index, word_index

#: A scan costs 3 µs a passage and the vector index 0.7 ms a query, so they break even about here.
SMALL_SHELF = 256
#: What a filter keeps of a large shelf is scanned for longer: the index would have to be widened
#: by as many times as the filter is narrow.
SMALL_SELECTION = 2048
#: The index looks no wider than the number of passages asked of it, and misses some of the nearest
#: unless that is several times k.
LEAST_WIDTH = 64
WIDENING = 4
#: Beyond this, the scope is so small a part of its shelf that a scan is quicker.
MOST_WIDTH = 8192
#: Lucene refuses a query of more clauses.
MOST_TERMS = 1024

_UNLIMITED = sys.maxsize

# A scan follows this with its `passages`, and finds nothing when there are `$most` of them.
_PASSAGES = f"MATCH (n)<-[:PART_OF]-(p) WHERE {PASSAGE_COVERED} WITH n, p LIMIT $most"

_SCAN_VECTORS = """
    WITH collect([n.id, p[$property]]) AS passages WHERE size(passages) < $most
    UNWIND $vectors AS vector
    WITH COLLECT {
        UNWIND passages AS passage
        WITH passage[0] AS id, max(vector.similarity.euclidean(passage[1], vector)) AS score
        WHERE score IS NOT NULL
        RETURN id ORDER BY score DESC, id LIMIT $k
    } AS ids
    RETURN collect(ids)"""

_QUERY_VECTORS = f"""
    RETURN [vector IN $vectors | COLLECT {{
        CALL db.index.vector.queryNodes($index, $width, vector) YIELD node AS p
        MATCH (p)-[:PART_OF]->(n) WHERE {PASSAGE_COVERED} AND {NOTE_PASSES}
        RETURN DISTINCT n.id LIMIT $k
    }}]"""

# BM25 with Lucene's constants, so that the order holds when the shelf gets its index.
_SCAN_WORDS = """
    WITH collect({note: n.id, node: p, tokens: p.tokens, length: p.length}) AS passages,
        avg(p.length) AS usual
    WHERE size(passages) < $most
    RETURN COLLECT {
        UNWIND $terms AS term
        WITH term, [p IN passages WHERE p.tokens CONTAINS term.token] AS holders
        WITH term, holders, log((size(passages) + 1) / (size(holders) + 0.5)) AS rarity
        UNWIND holders AS p
        WITH term, p, rarity, size(split(p.tokens, term.token)) - 1 AS times
        WITH term, p.note AS id, p.node AS node,
            rarity * times / (times + 1.2 * (0.25 + 0.75 * p.length / usual)) AS weight
        UNWIND term.queries AS query
        WITH query, id, node, sum(weight) AS score
        WITH query, id, max(score) AS best ORDER BY best DESC, id
        WITH query, collect(id)[..$k] AS ids
        RETURN [query, ids]
    }"""

# Matches stream best first until k have passed, so this needs no widening.
_QUERY_WORDS = f"""
    RETURN [query IN $queries | COLLECT {{
        WITH query AS words WHERE words <> ''
        CALL db.index.fulltext.queryNodes($index, words) YIELD node AS p
        MATCH (p)-[:PART_OF]->(n) WHERE {PASSAGE_COVERED} AND {NOTE_PASSES}
        RETURN DISTINCT n.id LIMIT $k
    }}]"""

Ranked = list[list[str]]


class Search:
    """One call's search for the best k notes of a scope."""

    def __init__(
        self, database: Database, indexes: Indexes, scope: Scope, where: Filter, k: int
    ) -> None:
        self._database, self._indexes, self._k = database, indexes, k
        self._label = shelf_label(scope.project, where.domain)
        self._narrow = scope.as_of is not None or where != Filter(where.domain)
        self._passages = f"{selection(where)} {_PASSAGES}"
        self._parameters = filtered(scope, where) | {"k": k}

    def nearest(self, vectors: Vectors) -> Ranked:
        index = vector_index(self._label, vectors.shape[1])
        small = SMALL_SELECTION if self._narrow else SMALL_SHELF
        if self._may_be_small(index) and (found := self._scan_vectors(vectors, small)):
            return found
        if not self._indexes.ready(index):
            return self._scan_vectors(vectors, _UNLIMITED)
        ranked: dict[int, list[str]] = {}
        short = list(range(len(vectors)))
        width = max(LEAST_WIDTH, WIDENING * self._k)
        while short and width <= MOST_WIDTH:
            found = self._query(index, _QUERY_VECTORS, vectors=vectors[short].tolist(), width=width)
            ranked.update(zip(short, found, strict=True))
            short = [row for row in short if len(ranked[row]) < self._k]
            width *= WIDENING
        if short:
            ranked.update(zip(short, self._scan_vectors(vectors[short], _UNLIMITED), strict=True))
        return [ranked[row] for row in range(len(vectors))]

    def matching(self, queries: Sequence[Sequence[str]]) -> Ranked:
        index = word_index(self._label)
        words = [tokens(dict.fromkeys(terms)) for terms in queries]
        if self._may_be_small(index) and (found := self._scan_words(words, SMALL_SHELF)):
            return found
        if max(map(len, words)) > MOST_TERMS or not self._indexes.ready(index):
            return self._scan_words(words, _UNLIMITED)
        return self._query(index, _QUERY_WORDS, queries=[" ".join(query) for query in words])

    def _may_be_small(self, index: Index) -> bool:
        return self._narrow or index not in self._indexes

    def _scan_vectors(self, vectors: Vectors, most: int) -> Ranked:
        """Empty when the scope holds too many passages."""
        rows = self._database.read(
            self._passages + _SCAN_VECTORS,
            **self._parameters,
            most=most,
            property=vector_property(vectors.shape[1]),
            vectors=vectors.tolist(),
        )
        return list(rows[0][0])

    def _scan_words(self, queries: list[list[str]], most: int) -> Ranked:
        """Empty when the scope holds too many passages."""
        askers = defaultdict(list)
        for number, query in enumerate(queries):
            for token in query:
                askers[token].append(number)
        terms = [{"token": f" {token} ", "queries": numbers} for token, numbers in askers.items()]
        rows = self._database.read(
            self._passages + _SCAN_WORDS, **self._parameters, most=most, terms=terms
        )
        if not rows:
            return []
        found = dict(rows[0][0])
        return [found.get(number, []) for number in range(len(queries))]

    def _query(self, index: Index, query: str, **parameters: object) -> Ranked:
        with self._indexes.using(index):
            rows = self._database.read(query, **self._parameters, **parameters, index=index.name)
        return list(rows[0][0])
