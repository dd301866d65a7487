"""Scores nearkin's ranking, with default settings, on every corpus in a folder. docs/corpora.md gives the layout."""

import argparse
import gzip
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import numpy as np
import orjson
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer

import nearkin
from benchmarks.machine import Json, note, print_table
from nearkin_engine.evaluation.metrics import ranking_scores

K = 10
type Ranker = Callable[[list[Json], list[Json], str], list[list[str]]]
"""From documents, queries and their language to each query's best ids."""


def rank_with_nearkin(documents: list[Json], queries: list[Json], language: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder, nearkin.open(folder, database_url=f"sqlite:///{folder}/db") as client:
        collection = client.collection()
        collection.add(documents)
        collection.build()
        results = (collection.similar(query.get("text"), title=query.get("title"), k=K) for query in queries)
        return [[hit.id for hit in result.hits] for result in results]


def rank_with_tfidf(documents: list[Json], queries: list[Json], language: str) -> list[list[str]]:
    stemmer = Stemmer.Stemmer(language)

    def stems(row: Json) -> list[str]:
        return list(stemmer.stemWords(re.findall(r"\w+", f"{row.get('title') or ''} {row.get('text') or ''}".lower())))

    weighting = TfidfVectorizer(analyzer=stems, sublinear_tf=True)
    matrix = weighting.fit_transform(documents)
    scores = (weighting.transform(queries) @ matrix.T).toarray()
    return [[documents[row]["id"] for row in np.argsort(-each, kind="stable")[:K]] for each in scores]


RANKERS: dict[str, Ranker] = {"nearkin": rank_with_nearkin, "TF-IDF": rank_with_tfidf}


def score(folder: Path) -> list[float]:
    """Each ranker's mean nDCG@10, over the queries that have a right answer."""
    about = orjson.loads((folder / "about.json").read_bytes())
    documents, queries = (
        [orjson.loads(line) for line in gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()).splitlines()]
        for name in ("documents", "queries")
    )
    by_label = defaultdict(set)
    for id_, label in about.get("labels", {}).items():
        by_label[label].add(id_)
    judged = [
        (query, right) for query in queries if (right := set(query.get("relevant", by_label[query.get("category")])))
    ]
    figures = []
    for rank in RANKERS.values():
        relevant = np.zeros((len(judged), K), bool)
        for row, ids in enumerate(rank(documents, [query for query, _ in judged], about["language"])):
            relevant[row, : len(ids)] = [id_ in judged[row][1] for id_ in ids]
        figures.append(float(ranking_scores(relevant, np.array([len(right) for _, right in judged]))["ndcg"].mean()))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder with one folder for each corpus")
    parser.add_argument("--only", default="*", metavar="PATTERN", help="the corpora whose names match, such as 'news*'")
    arguments = parser.parse_args()
    scores = {}
    for about in sorted(arguments.corpora.glob(f"{arguments.only}/about.json")):
        note(about.parent.name)
        scores[about.parent.name] = score(about.parent)
    if not scores:
        raise SystemExit(f"No folder in {arguments.corpora} has an about.json.")
    scores["Mean"] = [mean(column) for column in zip(*scores.values(), strict=True)]
    print_table([f"nDCG@{K}", *RANKERS], [(name, *figures) for name, figures in scores.items()])


if __name__ == "__main__":
    main()
