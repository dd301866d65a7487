"""Streams a build's rows into a new Qdrant collection, and holds no more of them than one block."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from nearkin_engine.building.efforts import recall_target
from nearkin_engine.building.encoding import Encoding
from nearkin_engine.building.indexer import Indexed
from nearkin_engine.building.modelling import Progress
from nearkin_engine.building.probes import K, Probe, long_and_short
from nearkin_engine.engines import QDRANT, QdrantServer, collection_name
from nearkin_engine.errors import UnavailableError
from nearkin_engine.options import BuildOptions
from nearkin_engine.qdrant import points
from nearkin_engine.qdrant.connection import drop, models, reaching
from nearkin_engine.qdrant.segment import Layout, QdrantSegment
from nearkin_engine.records import Record
from nearkin_engine.results import Hit
from nearkin_engine.retrieval.exact import exact_hits
from nearkin_engine.retrieval.recall import missed, recall
from nearkin_engine.segments.rows import Rows
from nearkin_engine.vectors.vectors import Vectors

_PROBES = 50
_LEAST_DEPTH, _MOST_DEPTH = 40, 5120
_REQUEST_VALUES = 200_000
"""About 5 MB of JSON, where Qdrant takes 32."""


class QdrantIndexer:
    """As a context, it fails at once if Qdrant is away, and removes its collection if the block fails."""

    def __init__(self, server: QdrantServer, build_id: str) -> None:
        self._server, self._build_id, self._name = server, build_id, collection_name(build_id)
        self._layout = Layout(widths=(0, 0), columns=set(), depth=_LEAST_DEPTH)
        self._documents = 0

    def __enter__(self) -> Self:
        drop(self._server, self._build_id)
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(UnavailableError):
            drop(self._server, self._build_id)

    def __call__(
        self,
        blocks: Iterator[Rows],
        encoding: Encoding,
        sample: Sequence[Record],
        options: BuildOptions,
        progress: Progress,
    ) -> Indexed:
        model = encoding.model
        self._layout = Layout.for_sample(sample, widths=(0, 0), depth=_LEAST_DEPTH)
        probes = long_and_short(sample, model, _PROBES)
        stored = map(self._store, blocks)
        # The exact ranking is made from the blocks as they pass, so that they need not be read back.
        excluded = [{probe.id} for probe in probes]
        truths = exact_hits(stored, Vectors.join([probe.vector for probe in probes]), K, excluded) if probes else []
        for _ in stored:
            pass
        self._await_indexes(progress)
        segment = QdrantSegment(self._server, self._name, self._layout, model.encoder.known_features)
        if (held := segment.count(())) != self._documents:
            raise UnavailableError(f"Qdrant holds {held:,} of the {self._documents:,} documents sent. See its log.")
        target = recall_target(options.recall_target, self._documents)
        segment, reached = _calibrated(segment, list(zip(probes, truths, strict=True)), target, progress)
        return Indexed(segment, QDRANT, self._documents, None, reached)

    def _store(self, rows: Rows) -> Rows:
        with reaching(self._server) as client:
            if not self._documents:
                self._layout.widths = rows.vectors.dense.shape[1], rows.vectors.pretrained.shape[1]
                self._create()
            for request in _requests(rows, self._layout):
                client.upsert(self._name, request)
        self._documents += len(rows)
        return rows

    def _create(self) -> None:
        """Only the graph and a byte for each dimension have to be in Qdrant's memory."""
        cold = models.Memory.COLD
        dense = models.VectorParams(size=max(1, sum(self._layout.widths)), distance=models.Distance.DOT, memory=cold)
        sparse = models.SparseVectorParams(index=models.SparseIndexParams(memory=cold))
        in_bytes = models.ScalarQuantizationConfig(type=models.ScalarType.INT8, memory=models.Memory.PINNED)
        with reaching(self._server) as client:
            client.create_collection(
                self._name,
                vectors_config={points.DENSE: dense},
                sparse_vectors_config={points.SPARSE: sparse},
                quantization_config=models.ScalarQuantization(scalar=in_bytes),
                payload=models.PayloadStorageParams(memory=cold),
                shard_number=self._server.shards,
                replication_factor=self._server.replicas,
                # Every copy is whole before the build is activated, so any may answer.
                write_consistency_factor=self._server.replicas,
            )
            # Only indexes that exist before the graph is built add their links to it.
            for field, index in self._layout.indexes().items():
                client.create_payload_index(self._name, field, index)

    def _await_indexes(self, progress: Progress) -> None:
        """Until Qdrant has built them it scans, and a depth set then would be too shallow."""
        while True:
            with reaching(self._server) as client:
                status = client.get_collection(self._name).status
            progress("index", 0)
            if status == models.CollectionStatus.RED:
                raise UnavailableError(f"Qdrant failed to index {self._name}. See its log, and check its disk.")
            if status != models.CollectionStatus.YELLOW:
                return
            time.sleep(1)


def _requests(rows: Rows, layout: Layout) -> Iterable[list[models.PointStruct]]:
    fixed = rows.vectors.dense.shape[1] + rows.vectors.pretrained.shape[1]
    values = np.cumsum(fixed + 2 * np.diff(rows.vectors.offsets) + 6 * np.diff(rows.fields.offsets))
    for part in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(values // _REQUEST_VALUES)) + 1):
        yield list(points.points_of(rows.take(part), layout))


def _calibrated(
    segment: QdrantSegment, cases: list[tuple[Probe, list[Hit]]], target: float, progress: Progress
) -> tuple[QdrantSegment, float]:
    """The segment at the least depth that reaches the target, and its recall. A probe is asked until it misses none."""
    exact = [truth for _, truth in cases]
    served: list[list[Hit]] = [[] for _ in cases]
    while True:
        for at, (probe, truth) in enumerate(cases):
            if missed(served[at], truth):
                served[at] = segment.search(probe.vector, K, (), [probe.id])
                progress("index", 0.5)
        if (reached := recall(served, exact)) >= target or segment.layout.depth >= _MOST_DEPTH:
            return segment, reached
        segment = replace(segment, layout=segment.layout.model_copy(update={"depth": 2 * segment.layout.depth}))
