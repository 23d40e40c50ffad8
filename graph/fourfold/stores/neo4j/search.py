"""Searches by vector and by words. A small scope is scanned, and a larger one uses an index."""

import sys
from collections.abc import Sequence
from math import isqrt

from fourfold.model.scope import Scope
from fourfold.stores.neo4j.clauses import (
    NOTE_PASSES,
    PASSAGE_COVERED,
    filter_parameters,
    selection,
)
from fourfold.stores.neo4j.database import Database
from fourfold.stores.neo4j.indexes import Index, Indexes, SearchStats, vector_index, word_index
from fourfold.stores.neo4j.names import domain_label, tokens, vector_property
from fourfold.stores.records import BM25_B, BM25_K1, Filter, Vectors

#: A scope of fewer passages than this is scanned, exactly: in about the 3 to 10 ms that one query
#: of the vector index takes, most of it spent loading them.
SMALL_SCOPE = 256
#: A batch loads them once, and then compares a pair in 3 µs. So the scope that it pays to scan
#: grows with the batch, up to this many times.
MOST_SHARING = 8
#: The index looks no wider than the number of passages asked of it, and misses some of the nearest
#: unless that is many times k. Among 780,000 passages on Neo4j 2026.08, six times k found 0.97 of
#: what the widest search finds, twelve times 0.983, and 24 times 0.993.
LEAST_WIDTH, WIDTH_PER_NOTE = 160, 16
WIDENING = 4
#: Beyond this, the scope is so small a part of its domain that a scan is quicker.
MOST_WIDTH = 8192
#: A scan holds up to this many vectors, about 100 MB. More are read again for each query.
MOST_HELD = 30_000
#: Lucene refuses a query of more clauses.
MOST_TERMS = 1024

_UNLIMITED = sys.maxsize

# A scan follows this, and finds nothing when there are `$most` passages.
_PASSAGES = f"MATCH (n)<-[:PART_OF]-(p) WHERE {PASSAGE_COVERED} WITH n, p LIMIT $most"

# This ends a CALL, which is run for each query. In a COLLECT, Neo4j would charge every row for
# the whole list of passages, and run out of memory.
_BEST = """
        WITH id, max(score) AS best WHERE best IS NOT NULL
        WITH id ORDER BY best DESC, id
        RETURN collect(id)[..$k] AS ids"""

_SCAN_VECTORS = f"""
    WITH collect([n, p]) AS pairs WHERE size(pairs) < $most
    WITH [pair IN pairs | [(pair[0]).id, pair[1][$property]]] AS passages
    UNWIND $vectors AS vector
    CALL (passages, vector) {{
        UNWIND passages AS passage
        WITH passage[0] AS id, vector.similarity.euclidean(passage[1], vector) AS score {_BEST}
    }}
    RETURN collect(ids)"""

_STREAM_VECTORS = f"""
    UNWIND $vectors AS vector
    CALL (vector) {{
        PASSAGES
        WITH n.id AS id, vector.similarity.euclidean(p[$property], vector) AS score {_BEST}
    }}
    RETURN collect(ids)"""

# The index compares quantised vectors, so what it finds is ranked again by the true ones.
_QUERY_VECTORS = f"""
    UNWIND $vectors AS vector
    CALL (vector) {{
        CALL db.index.vector.queryNodes($index, $width, vector) YIELD node AS p
        MATCH (p)-[:PART_OF]->(n) WHERE {PASSAGE_COVERED} AND {NOTE_PASSES}
        WITH n.id AS id, vector.similarity.euclidean(p[$property], vector) AS score {_BEST}
    }}
    RETURN collect(ids)"""

# BM25 with Lucene's constants, so that the order holds when the domain gets its index.
_SCAN_WORDS = f"""
    WITH collect({{note: n.id, node: p, tokens: p.tokens, length: p.length}}) AS passages,
        avg(p.length) AS usual
    WHERE size(passages) < $most
    WITH size(passages) AS total, [token IN $tokens | [p IN passages WHERE p.tokens CONTAINS token |
        {{note: p.note, node: p.node, times: size(split(p.tokens, token)) - 1,
            damping: {BM25_K1} * ({1 - BM25_B} + {BM25_B} * p.length / usual)}}]] AS holders
    UNWIND $queries AS query
    CALL (total, holders, query) {{
        UNWIND query AS token
        WITH holders[token] AS hits, log((total + 1) / (size(holders[token]) + 0.5)) AS rarity
        UNWIND hits AS hit
        WITH hit.note AS id, hit.node AS passage,
            sum(rarity * hit.times / (hit.times + hit.damping)) AS score {_BEST}
    }}
    RETURN collect(ids)"""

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
        self._label = domain_label(scope.project, where.domain)
        usual = scope.as_of is None and where == Filter(where.domain, where.kinds)
        self._stats = indexes.search_stats(self._label, where.kinds) if usual else SearchStats()
        self._passages = f"{selection(where)} {_PASSAGES}"
        self._parameters = filter_parameters(scope, where) | {"k": k}

    def nearest(self, vectors: Vectors) -> Ranked:
        """Widen the search for the rows that fall short, until scanning the scope is cheaper."""
        dimensions = vectors.shape[1]
        index = vector_index(self._label, dimensions)
        ranked: dict[int, list[str]] = {}
        short = list(range(len(vectors)))
        usual_width = max(LEAST_WIDTH, WIDTH_PER_NOTE * self._k)
        widening = self._stats.widening()
        while short:
            # Four times the width takes the index about twice as long.
            width, effort = usual_width * widening, isqrt(widening)
            parameters = {
                "vectors": vectors[short].tolist(),
                "property": vector_property(dimensions),
            }
            most = SMALL_SCOPE * min(len(short), MOST_SHARING) * effort
            found = self._scan(_SCAN_VECTORS, most, **parameters)
            if not found and (width > MOST_WIDTH or not self._indexes.ready(index)):
                found = self.nearest_exact(vectors[short])
            exact = bool(found)
            found = found or self._query(index, _QUERY_VECTORS, **parameters, width=width)
            ranked.update(zip(short, found, strict=True))
            short = [] if exact else [row for row in short if len(ranked[row]) < self._k]
            if not exact and len(short) < len(found):
                self._stats.widenings.append(widening)
            widening *= WIDENING
        return [ranked[row] for row in range(len(vectors))]

    def nearest_exact(self, vectors: Vectors) -> Ranked:
        """Compare the queries with every vector in the scope, however many there are."""
        parameters = {"vectors": vectors.tolist(), "property": vector_property(vectors.shape[1])}
        if found := self._scan(_SCAN_VECTORS, MOST_HELD, **parameters):
            return found
        query = _STREAM_VECTORS.replace("PASSAGES", self._passages)
        rows = self._database.search(query, **self._parameters, **parameters, most=_UNLIMITED)
        return list(rows[0][0])

    def matching(self, queries: Sequence[Sequence[str]]) -> Ranked:
        index = word_index(self._label)
        words = [tokens(dict.fromkeys(terms)) for terms in queries]
        if found := self._scan_words(words, SMALL_SCOPE):
            return found
        if max(map(len, words)) > MOST_TERMS or not self._indexes.ready(index):
            return self._scan_words(words, _UNLIMITED)
        return self._query(index, _QUERY_WORDS, queries=[" ".join(query) for query in words])

    def _scan_words(self, queries: list[list[str]], most: int) -> Ranked:
        numbers: dict[str, int] = {}
        numbered = [[numbers.setdefault(token, len(numbers)) for token in q] for q in queries]
        return self._scan(_SCAN_WORDS, most, tokens=[f" {t} " for t in numbers], queries=numbered)

    def _scan(self, scoring: str, most: int, **parameters: object) -> Ranked:
        """Score every passage in the scope, or return an empty list if it has `most` or more."""
        if most <= self._stats.passages:
            return []
        query = self._passages + scoring
        rows = self._database.search(query, **self._parameters, **parameters, most=most)
        if not rows[0][0]:
            self._stats.passages = most
        return list(rows[0][0])

    def _query(self, index: Index, query: str, **parameters: object) -> Ranked:
        with self._indexes.using(index):
            rows = self._database.search(query, **self._parameters, **parameters, index=index.name)
        return list(rows[0][0])
