"""The findings as sentences and tables, which the terminal and the HTML report both show."""

from typing import NamedTuple

from nearkin.documents.fields import METADATA_PREFIX
from nearkin_engine.evaluation.results import Basis, ClusterTable, Estimate, Evaluation, Setting, Trial, Tuning

METHOD_NAMES = {
    "nearkin": "nearkin",
    "tfidf": "TF-IDF",
    "lsa": "LSA",
    "dbow": "Doc2Vec DBOW",
    "dm": "Doc2Vec DM",
}
_TRAINED_ON = {"split": "the training split", "collection": "all the documents", "sample": "each sample alone"}


class Table(NamedTuple):
    caption: str
    headers: list[str]
    rows: list[list[str | int]]


def metric_name(metric: str, k: int) -> str:
    return {"precision": f"Precision@{k}", "ap": f"AP@{k}", "ndcg": f"nDCG@{k}", "mcc": "MCC"}[metric]


def interval(estimate: Estimate) -> str:
    bounds = "" if estimate.low is None else f" ({estimate.low:.3f} to {estimate.high:.3f})"
    return f"{estimate.mean:.3f}{bounds}"


def basis(found: Basis) -> list[str]:
    whole = found.documents == found.collection_documents
    size = f"All {found.documents:,}" if whole else f"A sample of {found.documents:,} of {found.collection_documents:,}"
    lines = [f"{size} documents, with seed {found.seed}; {found.queries:,} held out as test queries."]
    if found.label_field is None:
        return [
            *lines,
            "No labels were given, so these scores use pairs made from the corpus: a title must find its text, or a "
            "text's first half its second. A query has one right answer, and clusters cannot be scored.",
        ]
    lines.append(f"A hit is right if it has the query's {found.label_field.removeprefix(METADATA_PREFIX)}.")
    if unlabelled := found.documents - found.labelled:
        lines.append(f"Documents with no label ({unlabelled:,}) are only trained on.")
    return lines


def ranking(found: Evaluation) -> Table:
    return Table(
        "Search, with 95% intervals over the queries",
        ["method", *(metric_name(metric, found.k) for metric in ("precision", "ap", "ndcg"))],
        [[METHOD_NAMES[row.method], *map(interval, (row.precision, row.ap, row.ndcg))] for row in found.ranking],
    )


def clustering(found: Evaluation) -> Table:
    return Table(
        f"Clusters of balanced samples, trained on {_TRAINED_ON[found.train_on]}, with 95% intervals over the samples",
        ["method", "documents", "labels", "samples", "pairwise F1", "pairwise MCC"],
        [
            [METHOD_NAMES[row.method], row.documents, row.categories, row.repeats, interval(row.f1), interval(row.mcc)]
            for row in found.clustering
        ],
    )


def by_category(table: ClusterTable) -> Table:
    return Table(
        f"Clusters by label, with the collection's settings: F1 {table.f1:.3f}, MCC {table.mcc:.3f}",
        ["cluster", "size", *table.categories],
        [[row.label, row.size, *row.counts] for row in table.clusters],
    )


def trials(found: Tuning) -> Table:
    return _scored(f"Validation split, {found.validation_queries:,} queries", found.trials, found.k)


def test(found: Tuning) -> Table:
    compared = [found.current, found.winner] if found.winner.settings else [found.current]
    return _scored(f"Test split, {found.queries:,} queries", compared, found.k)


def verdict(found: Tuning) -> str:
    if not found.winner.settings:
        return "The collection's own settings won on the validation split."
    gain, metric = found.gain, metric_name(found.metric, found.k)
    chosen, change = settings(found.winner.settings), f"{metric} by {gain.mean:+.3f}"
    if gain.low is not None and gain.high is not None:
        change += f" (95% interval {gain.low:+.3f} to {gain.high:+.3f})"
    if gain.mean <= 0:
        return f"Keep the current settings. The best on the validation split, {chosen}, changes the test's {change}."
    if gain.low is None or gain.low <= 0:
        return f"There is no clear winner. On the test split, {chosen} changes {change}, which may be chance."
    return f"The winner is {chosen}. On the test split it changes {change}."


def settings(changed: dict[str, Setting]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in changed.items()) or "current settings"


def _scored(caption: str, scored: list[Trial], k: int) -> Table:
    metrics = list(dict.fromkeys(metric for trial in scored for metric in trial.scores))
    return Table(
        caption,
        ["settings", *(metric_name(metric, k) for metric in metrics)],
        [[settings(trial.settings), *(f"{score:.3f}" for score in trial.scores.values())] for trial in scored],
    )
