"""The opening of the report, for a reader who knows nothing of search metrics."""

from collections.abc import Iterator, Sequence
from typing import Any

from nearkin.documents.fields import METADATA_PREFIX
from nearkin_engine.evaluation.results import Evaluation, Tuning

_LARGEST = 5


def contents(documents: int, clusters: Sequence[dict[str, Any]]) -> str:
    """`clusters` run from the largest."""
    size = f"The collection has {documents:,} document{'' if documents == 1 else 's'}"
    if not clusters or not documents:
        return f"{size}."
    largest = "; ".join(f"“{each['label']}” ({each['size'] / documents:.0%})" for each in clusters[:_LARGEST])
    if len(clusters) == 1:
        return f"{size}, all in one group: {largest}."
    return f"{size} in {len(clusters):,} groups by subject. The largest, named by their typical words, are {largest}."


def quality(found: Evaluation | str) -> str:
    """A sentence in place of the evaluation says why there is none."""
    if isinstance(found, str):
        return f"Search could not be tested. {found}"
    rows = {row.method: row for row in found.ranking}
    if (own := rows.get("nearkin")) is None:
        return "The saved evaluation does not include nearkin's own search."
    right = own.precision.mean * found.k
    if found.label_field is None:
        test = (
            f"In a test, {found.queries:,} documents were each sought by their title or their first half. "
            f"The right one was among the first {found.k} results {min(1, right):.0%} of the time."
        )
    else:
        test = (
            f"In a test, {found.queries:,} documents were set aside and used as queries. On average, {right:.1f} of "
            f"the first {found.k} results had the same {found.label_field.removeprefix(METADATA_PREFIX)} as the query."
        )
    if (keywords := rows.get("tfidf")) is None:
        return test
    ours, theirs = own.ndcg, keywords.ndcg
    # Intervals that overlap do not show a difference.
    if ours.low is None or ours.high is None or theirs.low is None or theirs.high is None:
        return test
    if ours.low > theirs.high or ours.high < theirs.low:
        return f"{test} That is clearly {'better' if ours.mean > theirs.mean else 'worse'} than plain keyword search."
    return f"{test} The test shows no clear difference from plain keyword search."


def advice(name: str, is_built: bool, evaluation: Evaluation | str, tuning: Tuning | str) -> Iterator[tuple[str, str]]:
    """Each step as a sentence and a command, which may be empty."""
    if not is_built:
        yield (
            "Build the index. Until then search matches words alone, and there are no groups:",
            f"nearkin index -c {name}",
        )
    if isinstance(tuning, str):
        yield "Add more documents, then make this report again.", ""
    elif tuning.winner.settings and tuning.gain.low is not None and tuning.gain.low > 0:
        yield (
            "Other settings gave clearly better results. Switch to them:",
            f"nearkin index -c {name} {flags(tuning.options)}",
        )
    else:
        yield "Keep the current settings. None of the others that were tried was clearly better.", ""
    if not isinstance(evaluation, str) and evaluation.label_field is None:
        yield (
            "If the documents have a category, such as a queue or a section, name it for a more realistic test:",
            f"nearkin report -c {name} --label-field KEY --out report.html",
        )
    if is_built:
        yield (
            "Read the groups below, and rename any whose name would puzzle your team:",
            f"nearkin clusters -c {name} rename ID NAME",
        )


def flags(options: dict[str, Any]) -> str:
    """Build options as `nearkin index` takes them."""
    named = {name.replace("_", "-"): value for name, value in options.items()}
    return " ".join(
        f"--{'' if value else 'no-'}{name}" if isinstance(value, bool) else f"--{name} {value}"
        for name, value in named.items()
    )
