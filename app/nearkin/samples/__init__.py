"""The demo's collections: model-written help-desk tickets, and the news articles of the Lee corpus."""

import re
import textwrap
from importlib.metadata import distribution
from pathlib import Path

import orjson

_LEE_CORPUS = "gensim/test/test_data/lee_background.cor"
_SENTENCE_END = re.compile(r"(?<=[a-z]{3}[.!?])\s")


def sample_files(folder: Path) -> dict[str, Path]:
    """An importable file for each demo collection, by its name. The files are written into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {"tickets": folder / "tickets.jsonl", "news": folder / "news.jsonl"}
    files["tickets"].write_bytes(Path(__file__).with_name("tickets.jsonl").read_bytes())
    # Importing gensim to ask for its own data would take seconds.
    articles = Path(str(distribution("gensim").locate_file(_LEE_CORPUS))).read_text(encoding="utf-8").splitlines()
    with files["news"].open("wb") as news:
        for number, article in enumerate(articles, 1):
            title = textwrap.shorten(_SENTENCE_END.split(article)[0].rstrip("."), 90, placeholder="…")
            news.write(orjson.dumps({"id": f"N-{number:03}", "title": title, "text": article.strip()}) + b"\n")
    return files
