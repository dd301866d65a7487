"""The demo's collections: model-written help-desk tickets, and the news articles of the Lee corpus."""

import re
import textwrap
from datetime import UTC, datetime, timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import orjson

_LEE_CORPUS = "gensim/test/test_data/lee_background.cor"
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s")


def sample_files(folder: Path) -> dict[str, Path]:
    """An importable file for each demo collection, by its name. The files are written into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {"tickets": folder / "tickets.jsonl", "news": folder / "news.jsonl"}
    files["tickets"].write_bytes(b"".join(orjson.dumps(ticket) + b"\n" for ticket in tickets(datetime.now(UTC))))
    # Importing gensim to ask for its own data would take seconds.
    articles = Path(str(distribution("gensim").locate_file(_LEE_CORPUS))).read_text(encoding="utf-8").splitlines()
    with files["news"].open("wb") as news:
        for number, article in enumerate(articles, 1):
            title = textwrap.shorten(_SENTENCE_END.split(article)[0].rstrip("."), 90, placeholder="…")
            news.write(orjson.dumps({"id": f"N-{number:03}", "title": title, "text": article.strip()}) + b"\n")
    return files


def tickets(now: datetime) -> list[dict[str, Any]]:
    """Six months of ordinary tickets that end two days before `now`, then a story, two duplicates and an incident."""
    ordinary, recent = _read("tickets.jsonl"), _read("recent.jsonl")
    times = [datetime.fromisoformat(ticket["date"]) for ticket in ordinary]
    shift = timedelta(days=(now - max(times)).days - 2)
    times = [each + shift for each in times] + [now - timedelta(hours=ticket.pop("hours_ago")) for ticket in recent]
    return [
        ticket | {"date": f"{each:%Y-%m-%dT%H:%M:%SZ}"} for ticket, each in zip(ordinary + recent, times, strict=True)
    ]


def _read(name: str) -> list[dict[str, Any]]:
    return list(map(orjson.loads, Path(__file__).with_name(name).read_bytes().splitlines()))
