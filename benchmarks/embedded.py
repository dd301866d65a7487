"""Races the embedded Python client against tantivy and bm25s, in one process, and prints the table.

Each engine analyses the query, finds ten documents, and returns their id, title, date, section and desk.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from math import log
from pathlib import Path

import bm25s
import Stemmer
import tantivy

import nearkin
from benchmarks.machine import Json, note, print_table, read_lines, seconds

K = 10
_STORED = ("id", "title", "date", "section", "desk")
_QUERY_TERMS = 25
"""tantivy is asked for a text's most telling terms alone, as `more_like_this` would ask."""

type Search = Callable[[str], object]


def index_nearkin(documents: list[Json], folder: Path) -> Search:
    collection = nearkin.open(folder, database_url=f"sqlite:///{folder}/nearkin.db").collection()
    fields = ("id", "title", "text", "date")
    collection.add(
        {key: each[key] for key in fields} | {"metadata": {"section": each["section"], "desk": each["desk"]}}
        for each in documents
    )
    collection.build()
    return partial(collection.similar, k=K)


def index_tantivy(documents: list[Json], folder: Path) -> Search:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="russian", index_option="freq")
    for name in _STORED:
        builder.add_bytes_field(name, stored=True)
    schema = builder.build()
    analyzer = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase())
    stemming = analyzer.filter(tantivy.Filter.stemmer("russian")).build()
    index = tantivy.Index(schema, str(folder))
    index.register_tokenizer("russian", stemming)
    writer = index.writer(1_000_000_000)
    for each in documents:
        stored = {name: each[name].encode() for name in _STORED}
        writer.add_document(tantivy.Document(words=f"{each['title']} {each['text']}", **stored))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher = index.searcher()
    idf: dict[str, float] = {}

    def search(text: str) -> object:
        counts = Counter(stemming.analyze(text))
        for term in counts.keys() - idf.keys():
            idf[term] = log(len(documents) / held) if (held := searcher.doc_freq("words", term)) else 0.0
        terms = sorted(counts, key=lambda term: -counts[term] * idf[term])[:_QUERY_TERMS]
        clauses = [(tantivy.Occur.Should, tantivy.Query.term_query(schema, "words", term, "freq")) for term in terms]
        hits = searcher.search(tantivy.Query.boolean_query(clauses), K, count=False).hits
        return [searcher.doc(address).to_dict() for _, address in hits]

    return search


def index_bm25s(documents: list[Json], folder: Path) -> Search:
    stemmer = Stemmer.Stemmer("russian", 1_000_000)

    def stems(text: str) -> list[str]:
        return list(stemmer.stemWords(re.findall(r"\w+", text.lower())))

    retriever = bm25s.BM25(backend="numba")
    retriever.index([stems(f"{each['title']} {each['text']}") for each in documents], show_progress=False)
    stored = [{name: each[name] for name in _STORED} for each in documents]
    return lambda text: [stored[row] for row in retriever.retrieve([stems(text)], k=K, show_progress=False)[0][0]]


def median_ms(search: Search, texts: list[str]) -> float:
    for text in texts:
        search(text)
    return 1000 * statistics.median(seconds(partial(search, text)) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="Russian JSON Lines with id, title, text, date, section and desk")
    parser.add_argument("queries", type=Path, help="other documents of the same kind")
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    documents = list(read_lines(arguments.corpus, arguments.size))
    long = [query["text"] for query in read_lines(arguments.queries)]
    short = [" ".join(text.split()[:12]) for text in long]
    rows = []
    for name, index in {"nearkin": index_nearkin, "tantivy": index_tantivy, "bm25s": index_bm25s}.items():
        note(name)
        with tempfile.TemporaryDirectory() as folder:
            started = time.perf_counter()
            search = index(documents, Path(folder))
            rows.append((name, time.perf_counter() - started, median_ms(search, long), median_ms(search, short)))
    print_table([f"{len(documents):,} documents", "Indexing, s", "250-word query, ms", "12-word query, ms"], rows)


if __name__ == "__main__":
    main()
