"""Qdrant's own engine, as the `qdrant-edge-py` library, behind the methods of the client that nearkin calls.

It builds the real graph and payload indexes, however small a collection is, and refuses what a strict server does.
Shards, replicas and the network are not part of it.
"""

import shutil
import uuid
from types import SimpleNamespace

import qdrant_edge as edge
from qdrant_client import models

MOST_PAYLOAD_INDEXES = 100


def _memory(place):
    return getattr(edge.Memory, place.value.capitalize())


class EdgeClient:
    def __init__(self, folder):
        self._folder, self.shards, self._indexed = folder, {}, {}

    def collection_exists(self, name):
        return name in self.shards

    def get_collections(self):
        return SimpleNamespace(collections=[SimpleNamespace(name=name) for name in self.shards])

    def create_collection(self, name, *, vectors_config, sparse_vectors_config, quantization_config, **_placement):
        config = edge.EdgeConfig(
            vectors={
                key: edge.EdgeVectorParams(
                    each.size, getattr(edge.Distance, each.distance.value), memory=_memory(each.memory)
                )
                for key, each in vectors_config.items()
            },
            sparse_vectors={
                key: edge.EdgeSparseVectorParams(full_scan_threshold=1, memory=_memory(each.index.memory))
                for key, each in sparse_vectors_config.items()
            },
            quantization_config=edge.ScalarQuantizationConfig(
                edge.ScalarType.Int8, memory=_memory(quantization_config.scalar.memory)
            ),
            hnsw_config=edge.HnswIndexConfig(m=16, ef_construct=100, full_scan_threshold=10, max_indexing_threads=1),
            optimizers=edge.EdgeOptimizersConfig(indexing_threshold=1, default_segment_number=1),
            max_search_threads=1,
            wal_enabled=False,
        )
        (self._folder / name).mkdir()
        self.shards[name], self._indexed[name] = edge.EdgeShard.create(str(self._folder / name), config), set()

    def delete_collection(self, name):
        self.shards.pop(name).close()
        shutil.rmtree(self._folder / name)

    def create_payload_index(self, name, field, schema):
        self._indexed[name].add(field)
        assert len(self._indexed[name]) <= MOST_PAYLOAD_INDEXES
        kind = {"keyword": edge.KeywordIndexParams, "float": edge.FloatIndexParams}[schema.type.value]
        index = kind(enable_hnsw=schema.enable_hnsw, memory=_memory(schema.memory))
        self.shards[name].update(edge.UpdateOperation.create_field_index(field, index))

    def upsert(self, name, points):
        made = [
            edge.Point(point.id, {key: _vector(each) for key, each in point.vector.items()}, point.payload)
            for point in points
        ]
        self.shards[name].update(edge.UpdateOperation.upsert_points(made))

    def get_collection(self, name):
        self.shards[name].optimize()
        return SimpleNamespace(status=models.CollectionStatus.GREEN, points_count=self.shards[name].info().points_count)

    def count(self, name, allowed=None):
        return SimpleNamespace(count=self.shards[name].count(edge.CountRequest(filter=self._filter(name, allowed))))

    def scroll(self, name, allowed, limit, *, offset, with_payload):
        return self.shards[name].scroll(edge.ScrollRequest(offset, limit, self._filter(name, allowed), with_payload))

    def retrieve(self, name, ids, *, with_payload):
        return self.shards[name].retrieve(ids, with_payload, False)

    def query_batch_points(self, name, requests):
        return [SimpleNamespace(points=self.shards[name].query(self._query(name, each))) for each in requests]

    def _query(self, name, request):
        return edge.QueryRequest(
            request.limit,
            query=edge.Query.Nearest(_vector(request.query), request.using),
            filter=self._filter(name, request.filter),
            with_payload=request.with_payload,
            score_threshold=request.score_threshold,
            params=request.params and edge.SearchParams(request.params.hnsw_ef),
        )

    def _filter(self, name, test, prefix=""):
        match test:
            case None:
                return None
            case models.Filter():
                parts = (test.must, test.should, test.must_not)
                return edge.Filter(*(part and [self._filter(name, each, prefix) for each in part] for part in parts))
            case models.HasIdCondition():
                return edge.HasIdCondition(set(map(uuid.UUID, test.has_id)))
            case models.NestedCondition(nested=nested):
                return edge.NestedCondition(nested.key, self._filter(name, nested.filter, f"{nested.key}[]."))
        assert prefix + test.key in self._indexed[name], "a strict server refuses a filter that has no index"
        match test.match:
            case models.MatchAny():
                return edge.FieldCondition(test.key, edge.MatchAny(test.match.any))
            case models.MatchValue():
                return edge.FieldCondition(test.key, edge.MatchValue(test.match.value))
        return edge.FieldCondition(test.key, range=edge.RangeFloat(**test.range.model_dump()))


def _vector(vector):
    return edge.SparseVector(vector.indices, vector.values) if isinstance(vector, models.SparseVector) else vector
