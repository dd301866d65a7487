"""Times a desk's decisions, stories, incidents and bulk results on the data that `benchmarks.race --keep` left."""

import argparse
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

import orjson

from benchmarks.corners import NEWS, Figures, median_ms, print_columns
from benchmarks.installation import Installation
from benchmarks.machine import Client, Json, note, read_lines, seconds

_MAIL = "Добрый день!\n\n{}\n\nС уважением,\nотдел подписки\n+7 000 000-00-00\n\nПисьмо предназначено только адресату."


def over_http(client: Client, queries: list[Json]) -> Figures:
    long = [query["text"] for query in queries]
    short = [" ".join(text.split()[:12]) for text in long]
    days = [date.fromisoformat(query["date"][:10]) for query in queries]

    def similar(texts: list[str], **options: object) -> float:
        return median_ms(lambda n: client("POST", f"{NEWS}/similar", {"text": texts[n], **options}), 500)

    def week(number: int) -> Json:
        return {"since": str(days[number] - timedelta(6)), "until": str(days[number])}

    def listing(number: int) -> object:
        return client("GET", f"{NEWS}/documents?filter={quote(orjson.dumps({'desk': queries[number]['desk']}))}")

    similar(long)
    similar(short)
    batch = {"queries": [{"id": each["id"]} for each in client("GET", f"{NEWS}/documents?limit=1000")["documents"]]}
    return {
        "250-word query, ms": similar(long),
        "250-word query with `predict`, ms": similar(long, predict=["section"]),
        "12-word query, ms": similar(short),
        "12-word query with `predict`, ms": similar(short, predict=["section"]),
        "12 words in a pasted mail, ms": similar([_MAIL.format(text) for text in short]),
        "250-word query in `duplicate` mode, ms": similar(long, mode="duplicate"),
        "A week's stories, ms": median_ms(lambda n: client("POST", f"{NEWS}/stories", week(n)), 3),
        "Incidents, ms": median_ms(lambda n: client("GET", f"{NEWS}/incidents?at={days[n]}"), 3),
        "A filtered page of 100, ms": median_ms(listing, 5),
        "`similar/batch` by id, documents/s": 1000 / seconds(lambda: client("POST", f"{NEWS}/similar/batch", batch)),
    }


def commands(site: Installation, documents: int) -> Figures:
    stories = site.run("stories", "--json", keep_output=False)
    return {
        "`nearkin stories`, all documents, s": stories.seconds,
        "Its peak memory, MB": stories.peak_mb,
        "`nearkin related`, documents/s": documents / site.run("related", keep_output=False).seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kept", type=Path, help="the folder that was given to benchmarks.race --keep")
    parser.add_argument("queries", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30_000, 600_000])
    arguments = parser.parse_args()
    columns = {}
    for size in arguments.sizes:
        note(f"{size:,} documents")
        site = Installation(arguments.kept / str(size))
        figures = {"A rebuild that trains `--predict section`, s": site.run("index", "--predict", "section").seconds}
        with site.serving(1) as (client, _, _):
            figures |= over_http(client, list(read_lines(arguments.queries)))
        columns[f"{size:,}"] = figures | commands(site, size)
    print_columns(columns)


if __name__ == "__main__":
    main()
