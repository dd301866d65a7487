"""Times everything but the plain query, at several sizes and on corpora of odd shapes."""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.installation import Installation
from benchmarks.machine import Client, Json, memory_mb, note, print_table, read_lines, seconds, write_lines

Figures = dict[str, float]
NEWS = "/v1/collections/news"
_PENDING = 20_000


def median_ms(work: Callable[[int], object], times: int = 30) -> float:
    """After one call that is not timed."""
    work(times)
    return 1000 * statistics.median(seconds(lambda: work(number)) for number in range(times))  # noqa: B023


def reads(client: Client, texts: list[str], ids: list[str]) -> Figures:
    def similar(times: int = 30, **options: object) -> float:
        return median_ms(lambda n: client("POST", f"{NEWS}/similar", {"text": texts[n], **options}), times)

    batch = {"queries": [{"text": text} for text in texts[:100]]}
    book = " ".join(" ".join(texts).split()[:100_000])
    figures = {
        "Query, ms": similar(),
        "By id, ms": median_ms(lambda n: client("POST", f"{NEWS}/similar", {"id": ids[n]})),
        "Batch of 100, ms": median_ms(lambda _: client("POST", f"{NEWS}/similar/batch", batch), 3),
        "`explain`, ms": similar(explain=True),
        "`collapse`, ms": similar(collapse=True),
        "`exact`, ms": similar(2, exact=True),
        "`k` = 100, ms": similar(k=100),
        "100,000-word query, ms": similar(2, text=book),
        "Clusters, ms": median_ms(lambda _: client("GET", f"{NEWS}/clusters")),
        "The map, first call, s": seconds(lambda: client("GET", f"{NEWS}/map")),
    }
    slow: dict[str, tuple[str, Json]] = {
        "an exact 100,000-word query": ("similar", {"text": book, "exact": True}),
        "a batch of 1,000": ("similar/batch", {"queries": batch["queries"] * 10}),
        "`topics`": ("topics", {}),
    }
    for name, (route, body) in slow.items():
        figures[f"Slowest query beside {name}, ms"] = slowest_beside(client, route, body, texts)
    return figures


def slowest_beside(client: Client, route: str, body: Json, texts: list[str]) -> float:
    """The longest wait, in ms, of plain queries that follow one another for as long as one slow request runs."""
    waits = [0.0]
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(Client(client.port, client.headers), "POST", f"{NEWS}/{route}", body)
        while not slow.done():
            query = {"text": texts[len(waits) % len(texts)]}
            waits.append(seconds(partial(client, "POST", f"{NEWS}/similar", query)))
        slow.result()
    return 1000 * max(waits)


def last_page_ms(client: Client) -> float:
    page: Json = {"next_cursor": ""}
    while (cursor := page["next_cursor"]) is not None:
        started = time.perf_counter()
        page = client("GET", f"{NEWS}/documents?limit=1000&cursor={cursor}")
    return 1000 * (time.perf_counter() - started)


def writes(client: Client, texts: list[str]) -> Figures:
    fresh = ({"id": f"new-{number}", "text": text} for number, text in enumerate(itertools.cycle(texts)))

    def upsert(count: int) -> None:
        client("POST", f"{NEWS}/documents", list(itertools.islice(fresh, count)))

    def query(number: int) -> None:
        client("POST", f"{NEWS}/similar", {"text": texts[number % len(texts)]})

    def upsert_then_query(number: int) -> None:
        upsert(1)
        query(number)

    figures = {
        "Upsert, ms": median_ms(lambda _: upsert(1)),
        "Upsert and query, ms": median_ms(upsert_then_query),
        "Delete, ms": median_ms(lambda n: client("DELETE", f"{NEWS}/documents/new-{n}")),
        "Upsert of 1,000, ms": median_ms(lambda _: upsert(1000), _PENDING // 1000 - 1),
        "Query with 20,000 changes pending, ms": median_ms(query),
    }
    job = client("POST", f"{NEWS}/builds")
    time.sleep(4)
    figures["Query during a rebuild, ms"] = median_ms(query, 500)
    client("POST", f"/v1/jobs/{job['id']}/cancel")
    return figures


def go_wide(site: Installation, corpus: Path, texts: list[str]) -> Figures:
    ids = [document["id"] for document in read_lines(corpus, 100)]
    figures = {
        "`nearkin --help`, s": min(site.run("--help").seconds for _ in range(3)),
        "`nearkin similar`, s": min(site.run("similar", texts[0]).seconds for _ in range(3)),
        "Export, s": site.run("export", keep_output=False).seconds,
        "Backup, s": site.run("backup", site.folder / "backup.tar").seconds,
    }
    (site.folder / "backup.tar").unlink()
    with site.serving(1, NEARKIN_REBUILD_AFTER="0") as (client, _, _):
        return (
            reads(client, texts, ids)
            | {"Last page of 1,000, ms": last_page_ms(client)}
            | writes(client, texts)
            | figures
        )


def one_liners(corpus: Path, count: int) -> Iterator[Json]:
    lines = (
        words[at : at + 10]
        for document in read_lines(corpus)
        for words in [document["text"].split()]
        for at in range(0, 100, 10)
    )
    return (
        {"id": str(number), "text": " ".join(line)}
        for number, line in enumerate(itertools.islice(filter(None, lines), count))
    )


def books(corpus: Path, count: int) -> Iterator[Json]:
    texts = (document["text"] for document in read_lines(corpus))
    return ({"id": str(number), "text": "\n".join(itertools.islice(texts, 400))} for number in range(count))


def shape(site: Installation, texts: list[str], collections: list[str], build: Callable[[], object]) -> Figures:
    figures = {"Build, s": seconds(build)}
    generator = random.Random(0)
    with site.serving(1) as (client, pid, start_seconds):

        def query(number: int) -> None:
            client("POST", f"/v1/collections/{generator.choice(collections)}/similar", {"text": texts[number]})

        return figures | {
            "Start, s": start_seconds,
            "Query, ms": median_ms(query, 100),
            "Private MB": memory_mb(pid, "RssAnon"),
        }


def many_collections(site: Installation, corpus: Path, names: list[str]) -> None:
    """In this process, since starting the indexer would take longer than each build."""
    from nearkin.documents.document import Document
    from nearkin.jobs import reindexing
    from nearkin.settings import Settings
    from nearkin.store import collections, documents, jobs
    from nearkin.store.database import Database

    lines = one_liners(corpus, 200 * len(names))
    with Database.open(Settings(data_dir=site.folder / "data")) as database:
        for name in names:
            documents.upsert(database, name, [Document(**line) for line in itertools.islice(lines, 200)])
            with jobs.owned(database, collections.get(database, name).id, {}, retrain=False) as job:
                reindexing.run(database, job)


def odd_shapes(scratch: Path, corpus: Path, texts: list[str]) -> dict[str, Figures]:
    short = [" ".join(text.split()[:10]) for text in texts]

    def indexed(name: str, documents: Iterator[Json], queries: list[str]) -> Figures:
        site = Installation(scratch / name)
        file = write_lines(site.folder / "corpus.jsonl", documents)
        return shape(site, queries, [name], lambda: site.run("index", file, "-c", name))

    many, names = Installation(scratch / "many"), [f"c{number}" for number in range(200)]
    return {
        "A million one-liners": indexed("lines", one_liners(corpus, 1_000_000), short),
        "700 books of 100,000 words": indexed("books", books(corpus, 700), texts),
        "200 collections of 200": shape(many, short, names, lambda: many_collections(many, corpus, names)),
    }


def print_columns(columns: dict[str, Figures]) -> None:
    names = next(iter(columns.values()))
    print_table(["", *columns], ([name, *(figures[name] for figures in columns.values())] for name in names))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("queries", type=Path)
    parser.add_argument("--sizes", type=int, nargs="*", default=[1000, 60_000, 600_000])
    parser.add_argument("--kept", type=Path, help="use, and write to, the data that benchmarks.race --keep left here")
    parser.add_argument("--database-url", default="", help="an empty PostgreSQL database, for one size")
    parser.add_argument("--shapes", action="store_true", help="also time the corpora of odd shapes")
    arguments = parser.parse_args()
    texts = [query["text"] for query in read_lines(arguments.queries)]
    with tempfile.TemporaryDirectory() as scratch:
        columns = {}
        for size in arguments.sizes:
            note(f"{size:,} documents")
            if arguments.kept and (arguments.kept / str(size)).is_dir():
                site = Installation(arguments.kept / str(size))
            else:
                site = Installation(Path(scratch, str(size)), arguments.database_url)
                site.run(
                    "index", write_lines(site.folder / "corpus.jsonl", read_lines(arguments.corpus, size)), "-c", "news"
                )
            columns[f"{size:,}"] = go_wide(site, arguments.corpus, texts)
        if columns:
            print_columns(columns)
        if arguments.shapes:
            print_columns(odd_shapes(Path(scratch), arguments.corpus, texts))


if __name__ == "__main__":
    main()
