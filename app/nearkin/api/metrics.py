"""Prometheus metrics. Workers count requests in shared files; the rest is read from the database at each scrape."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from nearkin.api import request_counts
from nearkin.operations import descriptions, incidents
from nearkin.search.live import LiveCollections
from nearkin.store import builds, collections, jobs
from nearkin.store.collections import Collection
from nearkin.store.database import Database
from nearkin.store.keys import Key
from nearkin_engine.errors import NearkinError


def exposition(searchers: LiveCollections, key: Key) -> bytes:
    """All workers' requests, and the state of the collections that the key may see."""
    registry = CollectorRegistry()
    registry.register(_Scrape(searchers, key))
    return generate_latest(registry)


class _Scrape(Collector):
    def __init__(self, searchers: LiveCollections, key: Key) -> None:
        self._searchers, self._key = searchers, key

    def collect(self) -> Iterator[Metric]:
        database = self._searchers.database
        shown = [collection for collection in collections.every(database) if self._key.sees(collection.name)]
        yield from _states(database, shown)
        yield from _incidents(self._searchers, shown)
        yield from _requests()


def _gauge(name: str, meaning: str, shown: Sequence[Collection], values: Sequence[float]) -> Metric:
    family = GaugeMetricFamily(f"nearkin_{name}", meaning, labels=["collection"])
    for collection, value in zip(shown, values, strict=True):
        family.add_metric([collection.name], value)
    return family


def _states(database: Database, shown: list[Collection]) -> Iterator[Metric]:
    pending = [summary.pending_changes for summary in descriptions.summaries(database, shown)]
    waiting = Counter(job.collection_id for job in jobs.unfinished(database))
    rows = builds.active(database)
    active = [rows.get(collection.id) for collection in shown]
    began, damaged = [row.created_at if row else 0 for row in active], [bool(row and row.damage) for row in active]
    yield _gauge("documents", "Documents stored.", shown, [each.documents for each in shown])
    yield _gauge("pending_changes", "Writes and deletions since the active build.", shown, pending)
    yield _gauge("build_timestamp_seconds", "When the active build began; 0 with none.", shown, began)
    yield _gauge("build_damaged", "1 if the active build failed to load.", shown, damaged)
    yield _gauge("build_failures", "Jobs in a row that ended with no build.", shown, [each.failures for each in shown])
    yield _gauge("unfinished_jobs", "Jobs queued or running.", shown, [waiting[each.id] for each in shown])


def _incidents(searchers: LiveCollections, shown: list[Collection]) -> Iterator[Metric]:
    """A collection that cannot be searched has no value, and never fails the scrape."""
    examined, sizes = [], []
    for collection in shown:
        with suppress(NearkinError):
            sizes.append([len(burst.ids) for burst in incidents.examine(searchers.current(collection)).bursts])
            examined.append(collection)
    yield _gauge("incidents", "Incidents in the last 24 hours.", examined, list(map(len, sizes)))
    yield _gauge("incident_documents", "Documents in those incidents.", examined, list(map(sum, sizes)))


def _requests() -> Iterator[Metric]:
    counter = CounterMetricFamily("nearkin_requests", "Requests answered.", labels=["method", "route", "status"])
    histogram = HistogramMetricFamily(
        "nearkin_request_seconds", "Time to answer a request.", labels=["method", "route"]
    )
    by_route: defaultdict[tuple[str, str], list[Sequence[float]]] = defaultdict(list)
    for (method, route, status), workers in sorted(request_counts.read().items()):
        counter.add_metric([method, route, str(status)], sum(sum(values[:-1]) for values in workers))
        by_route[method, route] += workers
    bounds = [*map(floatToGoString, request_counts.BUCKETS), "+Inf"]
    for labels, series in by_route.items():
        *counts, seconds = map(sum, zip(*series, strict=True))
        histogram.add_metric(labels, list(zip(bounds, accumulate(counts), strict=True)), seconds)
    yield from (counter, histogram)
