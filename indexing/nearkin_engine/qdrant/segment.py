"""A segment whose rows are in Qdrant, which proposes candidates. They are scored here, as a local segment does."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from nearkin_engine.engines import QdrantServer, collection_name
from nearkin_engine.qdrant import points
from nearkin_engine.qdrant.connection import models, reaching
from nearkin_engine.qdrant.filters import PayloadSchema, among, point_id
from nearkin_engine.qdrant.points import DENSE, ROW, SPARSE, Packed
from nearkin_engine.results import Hit
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.vectors.vectors import Vectors

LAYOUT_FILE = "qdrant.json"
_PAGE = 2000
_LEAST_ESTIMATE = 0.95


class Layout(PayloadSchema):
    """`depth` is how many candidates each of the two vectors proposes for ten hits."""

    widths: tuple[int, int]
    depth: int


@dataclass(frozen=True)
class QdrantSegment:
    """The collection never changes, so that a rollback finds it as it was. `hidden` is known only to this process."""

    server: QdrantServer
    name: str
    layout: Layout
    known_features: int
    hidden: frozenset[str] = frozenset()

    @classmethod
    def load(cls, folder: Path, server: QdrantServer, known_features: int) -> Self:
        layout = Layout.model_validate_json((folder / LAYOUT_FILE).read_bytes())
        return cls(server, collection_name(folder.name), layout, known_features)

    def save(self, folder: Path) -> None:
        (folder / LAYOUT_FILE).write_text(self.layout.model_dump_json(), encoding="utf-8")

    def is_whole(self, documents: int) -> bool:
        """By Qdrant's estimate, which costs it nothing. The build made the exact count."""
        with reaching(self.server) as client:
            if not client.collection_exists(self.name):
                return False
            return (client.get_collection(self.name).points_count or 0) >= _LEAST_ESTIMATE * documents

    def search(self, query: Vectors, k: int, conditions: Conditions, excluded: Sequence[str]) -> list[Hit]:
        """Hidden documents may be many, so Qdrant is told only of those that have got in the way."""
        limit = max(2 * k, int(self.layout.depth * max(1.0, k / 10) ** 0.75))
        allowed, passed_over = self.layout.filter(conditions), list(excluded)
        while True:
            lists = self._propose(query, limit, models.Filter(must=[allowed], must_not=[among(passed_over)]))
            proposed = {row[0]: row for rows in lists for row in rows}
            hidden = [id for id in proposed if id in self.hidden]
            rows = self._rows(proposed.values())
            hits = LocalSegment.of(rows, self.known_features).search(query, k, (), ()) if len(rows) else []
            if all(len(rows) < limit for rows in lists) or (len(hits) == k and 8 * len(hidden) <= limit):
                return hits
            passed_over += hidden
            limit *= 2

    def count(self, conditions: Conditions) -> int:
        allowed = self.layout.filter(conditions)
        with reaching(self.server) as client:
            hidden = (models.Filter(must=[allowed, among(ids)]) for ids in _pages(self.hidden))
            return client.count(self.name, allowed).count - sum(client.count(self.name, part).count for part in hidden)

    def holds(self, feature: int) -> bool:
        dense, pretrained = (np.zeros((1, width), np.int8) for width in self.layout.widths)
        sparse = np.array([0, 1]), np.array([feature], np.uint32), np.ones(1, np.int16)
        return bool(self.search(Vectors(dense, pretrained, np.zeros((1, 2), np.float32), *sparse), 1, (), ()))

    def blocks(self, conditions: Conditions) -> Iterator[Rows]:
        allowed, offset = self.layout.filter(conditions), None
        while True:
            with reaching(self.server) as client:
                found, offset = client.scroll(self.name, allowed, _PAGE, offset=offset, with_payload=[ROW])
            if len(rows := self._rows(_packed(found))):
                yield rows
            if offset is None:
                return

    def find(self, ids: Collection[str]) -> Rows:
        found: list[Packed] = []
        with reaching(self.server) as client:
            for page in _pages(set(ids)):
                found += _packed(client.retrieve(self.name, list(map(point_id, page)), with_payload=[ROW]))
        return self._rows(found)

    def without(self, ids: Collection[str]) -> Self:
        return replace(self, hidden=self.hidden.union(ids))

    def _propose(self, query: Vectors, limit: int, allowed: models.Filter) -> list[list[Packed]]:
        common: dict[str, Any] = {"filter": allowed, "limit": limit, "with_payload": [ROW]}
        requests = []
        if len(query.features):
            requests.append(models.QueryRequest(query=points.sparse_vector(query), using=SPARSE, **common))
        if dense := points.dense_vector(query):
            breadth = models.SearchParams(hnsw_ef=2 * limit)
            requests.append(models.QueryRequest(query=dense, using=DENSE, params=breadth, score_threshold=0, **common))
        with reaching(self.server) as client:
            answers = client.query_batch_points(self.name, requests) if requests else []
        return [_packed(answer.points) for answer in answers]

    def _rows(self, packed: Iterable[Packed]) -> Rows:
        return points.rows_of([row for row in packed if row[0] not in self.hidden], self.layout.widths)


def _packed(found: Iterable[Any]) -> list[Packed]:
    return [point.payload[ROW] for point in found]


def _pages(ids: Iterable[str]) -> Iterator[list[str]]:
    remaining = iter(ids)
    while page := list(islice(remaining, _PAGE)):
        yield page
