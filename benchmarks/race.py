"""Races nearkin against OpenSearch on one corpus, at several sizes, and prints the tables.

Only one engine runs at a time.
"""

import argparse
import itertools
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

import orjson

from benchmarks import opensearch
from benchmarks.installation import Installation
from benchmarks.load import load
from benchmarks.machine import Client, Json, memory_mb, note, print_table, read_lines, seconds, write_lines

Figures = dict[str, float]
_BUILD, _REBUILD = "Full build from the file, s", "Rebuild after 1% changed, s"
_CONNECTIONS = 8
_WARM_UP_SECONDS, _STEADY_RUNS, _RISE = 5, 3, 1.02
_MEMORY, _START = "Memory, MB (resident; private for each worker)", "Start to ready, s"


def workloads(queries: list[Json]) -> dict[str, list[Json]]:
    """A filter takes its value from another query's document, so that it need not suit the text."""
    generator = random.Random(0)
    long = [{"text": query["text"], "k": 10} for query in queries]
    others = generator.sample(queries, len(queries))

    def filtered(condition: Callable[[Json], Json]) -> list[Json]:
        return [body | {"filter": condition(other)} for body, other in zip(long, others, strict=True)]

    return {
        "250-word queries": long,
        "12-word queries": [{"text": " ".join(query["text"].split()[:12]), "k": 10} for query in queries],
        "filtered by section": filtered(lambda other: {"section": other["section"]}),
        "filtered by desk": filtered(lambda other: {"desk": other["desk"]}),
        "filtered by a year of dates": filtered(
            lambda other: {
                "date": {"gte": other["date"][:8] + "01", "lt": f"{int(other['date'][:4]) + 1}{other['date'][4:8]}01"}
            }
        ),
    }


def warm_up(client: Client, path: str, bodies: list[Json]) -> None:
    """Sends load until the rate has stopped rising. A JVM goes on compiling long after its first requests."""
    rates: list[float] = []
    while len(rates) < _STEADY_RUNS + 1 or max(rates[-_STEADY_RUNS:]) > _RISE * max(rates[:-_STEADY_RUNS]):
        rates.append(load(client, path, bodies, _CONNECTIONS, _WARM_UP_SECONDS).rate)
    note(f"warm after {' '.join(f'{rate:.0f}' for rate in rates)} requests/s")


def measure(client: Client, path: str, work: dict[str, list[Json]], duration: int) -> Figures:
    figures = {}
    for name, bodies in work.items():
        warm_up(client, path, bodies)
        figures[f"Requests/s, {name}"] = load(client, path, bodies, _CONNECTIONS, duration).rate
    alone = load(client, path, work["250-word queries"], 1, duration)
    return figures | {"Median, one connection, ms": alone.median_ms, "p99, one connection, ms": alone.p99_ms}


def run_nearkin(corpus: Path, size: int, work: dict[str, list[Json]], folder: Path, duration: int) -> Figures:
    site = Installation(folder)
    built = site.run("index", corpus, "-c", "news")
    figures = {_BUILD: built.seconds, "Full build, peak MB": built.peak_mb}
    figures["Recall@10"] = orjson.loads(site.run("verify", "--json", "--min-recall", "0").output)["recall"]
    with site.serving() as (client, pid, start_seconds):
        figures |= measure(client, "/v1/collections/news/similar", work, duration)
        figures |= {_MEMORY: memory_mb(pid, "RssAnon"), _START: start_seconds}
    texts = itertools.cycle(body["text"] for body in work["250-word queries"])
    changed = (document | {"text": next(texts)} for document in read_lines(corpus, size // 100))
    return figures | {_REBUILD: site.run("index", write_lines(folder / "changed.jsonl", changed)).seconds}


def run_opensearch(prefix: Path, corpus: Path, work: dict[str, list[Json]], duration: int) -> Figures:
    work = {name: list(map(opensearch.query, bodies)) for name, bodies in work.items()}
    with opensearch.serving(prefix) as (client, pid):
        built = seconds(lambda: opensearch.index(client, "news", corpus))
        figures = measure(client, "/news/_search?request_cache=false", work, duration)
        return figures | {_BUILD: built, _REBUILD: built, _MEMORY: memory_mb(pid, "VmRSS")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with id, title, text, date, section and desk")
    parser.add_argument("queries", type=Path, help="other documents of the same kind")
    parser.add_argument("--opensearch", type=Path, required=True, help="the conda environment that holds it")
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 100_000, 600_000])
    parser.add_argument("--seconds", type=int, default=15, help="the length of each timed run of wrk")
    parser.add_argument("--unfiltered", action="store_true", help="leave out the queries with a filter")
    parser.add_argument("--keep", type=Path, help="keep nearkin's data here, for benchmarks.corners")
    arguments = parser.parse_args()
    work = workloads(list(read_lines(arguments.queries)))
    if arguments.unfiltered:
        work = {name: bodies for name, bodies in work.items() if "filter" not in bodies[0]}
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            corpus = write_lines(Path(scratch, "corpus.jsonl"), read_lines(arguments.corpus, size))
            note(f"nearkin, {size:,} documents")
            ours = run_nearkin(corpus, size, work, (arguments.keep or Path(scratch)) / str(size), arguments.seconds)
            note(f"OpenSearch, {size:,} documents")
            theirs = run_opensearch(arguments.opensearch.resolve(), corpus, work, arguments.seconds)
        ratios = {name: f"{ours[name] / theirs[name]:.2f}×" for name in theirs}
        rows = [(name, theirs.get(name), figure, ratios.get(name)) for name, figure in ours.items()]
        print_table([f"{size:,} documents", "OpenSearch", "nearkin", "Ratio"], rows)


if __name__ == "__main__":
    main()
