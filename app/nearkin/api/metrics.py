"""Prometheus metrics. Workers count requests in shared files; the rest is read from the database at each scrape."""

from collections import Counter as Tally
from collections.abc import Iterator
from functools import lru_cache

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from nearkin.operations import descriptions
from nearkin.store import collections, jobs
from nearkin.store.database import Database
from nearkin.store.keys import Key

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)
_requests = Counter("nearkin_requests", "Requests answered.", ["method", "route", "status"])
_seconds = Histogram("nearkin_request_seconds", "Time to answer a request.", ["method", "route"], buckets=_BUCKETS)


@lru_cache(maxsize=1024)
def _series(method: str, route: str, status: int) -> tuple[Counter, Histogram]:
    return _requests.labels(method, route, status), _seconds.labels(method, route)


def count_request(method: str, route: str, status: int, seconds: float) -> None:
    requests, durations = _series(method, route, status)
    requests.inc()
    durations.observe(seconds)


class _Collections(Collector):
    def __init__(self, database: Database, key: Key) -> None:
        self._database, self._key = database, key

    def collect(self) -> Iterator[GaugeMetricFamily]:
        shown = [collection for collection in collections.every(self._database) if self._key.sees(collection.name)]
        pending = [summary.pending_changes for summary in descriptions.summaries(self._database, shown)]
        waiting = Tally(job.collection_id for job in jobs.unfinished(self._database))
        rows = self._database.rows("SELECT id, created_at, damage IS NOT NULL FROM builds")
        built = {row[0]: row[1:] for row in rows}
        active = [built.get(collection.build_id, (0, False)) for collection in shown]
        for name, meaning, values in (
            ("documents", "Documents stored.", [collection.documents for collection in shown]),
            ("pending_changes", "Writes and deletions since the active build.", pending),
            ("build_timestamp_seconds", "When the active build began; 0 with none.", [each[0] for each in active]),
            ("build_damaged", "1 if the active build failed to load.", [each[1] for each in active]),
            ("build_failures", "Jobs in a row that ended with no build.", [each.failures for each in shown]),
            ("unfinished_jobs", "Jobs queued or running.", [waiting[each.id] for each in shown]),
        ):
            family = GaugeMetricFamily(f"nearkin_{name}", meaning, labels=["collection"])
            for collection, value in zip(shown, values, strict=True):
                family.add_metric([collection.name], value)
            yield family


def exposition(database: Database, key: Key) -> bytes:
    """All workers' requests, and the state of the collections that the key may see."""
    registry = CollectorRegistry()
    registry.register(_Collections(database, key))
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
