"""A replay's findings in plain words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from nearkin.documents.fields import ANSWER_FIELD

if TYPE_CHECKING:
    from nearkin_engine.evaluation.replay_scores import Replay, Scores


def lines(found: Replay) -> Iterator[str]:
    yield (
        f"Replayed {found.documents:,} of {found.collection_documents:,} documents in order of date, from "
        f"{found.first.date()} to {found.last.date()}."
    )
    yield (
        f"The first {found.learned_only:,} were only learned from. Of the others, {found.duplicates.documents:,} were "
        "judged, each with only earlier documents and a model that had not seen it."
    )
    if found.undated:
        yield f"Documents with no date ({found.undated:,}) were left out."
    for name, scores in found.suggestions.items():
        yield from _section(
            "Answers" if name == ANSWER_FIELD else f"Hits with the same {name}", _suggestions(name, scores)
        )
    for key, scores in found.predictions.items():
        yield from _section(f"Routing by {key}", _routing(scores))
    if not found.predictions:
        yield from _section("Routing", iter(["No key is predicted. Name one with --predict KEY."]))
    yield from _section("Duplicates", _duplicates(found))


def _section(heading: str, sentences: Iterator[str]) -> list[str]:
    return ["", heading, *(f"  {sentence}" for sentence in sentences)]


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / whole:.0%})" if whole else "none"


def _suggestions(name: str, scores: Scores) -> Iterator[str]:
    if not scores.possible:
        yield f"No document had the same {name} as an earlier one, so suggestions cannot be judged by it."
        if name == ANSWER_FIELD:
            yield "To judge them by a metadata key, name it with --label-field."
        return
    yield f"For {_share(scores.possible, scores.documents)}, an earlier document had the same {name}."
    yield (
        f"The right {name} was among the first three for {_share(scores.top_three, scores.possible)}, "
        f"and first for {scores.first / scores.possible:.0%}."
    )
    if cut := scores.suggested:
        yield (
            f"Use min_confidence {cut.threshold}: {_share(cut.taken, scores.documents)} would have got suggestions, "
            f"and {cut.right / cut.taken:.0%} of those the right one."
        )


def _routing(scores: Scores) -> Iterator[str]:
    if not scores.documents:
        yield "None of the judged documents has this key."
        return
    yield f"The likeliest value would have routed {_share(scores.first, scores.documents)} rightly."
    if cut := scores.suggested:
        yield (
            f"Route automatically from a probability of {cut.threshold}: {_share(cut.taken, scores.documents)} would "
            f"have been routed, {cut.right / cut.taken:.0%} of them rightly."
        )
    else:
        yield "No threshold reached 95% precision, so show the prediction as a suggestion."


def _duplicates(found: Replay) -> Iterator[str]:
    scores, flagged = found.duplicates, found.flagged
    flags = (
        f"A duplicate_probability of {flagged.threshold} would have flagged {_share(flagged.taken, scores.documents)}"
    )
    if not scores.possible:
        yield f"{flags}."
        yield "None is marked as a duplicate of an earlier one, so the flags cannot be judged. See --duplicate-field."
        return
    yield f"The original was among the first three for {_share(scores.top_three, scores.possible)} marked duplicates."
    yield f"{flags}, and caught {_share(flagged.right, scores.possible)} marked duplicates."
    if cut := scores.suggested:
        yield (
            f"Flag from a duplicate_probability of {cut.threshold}: that catches {_share(cut.right, scores.possible)}, "
            f"and {cut.right / cut.taken:.0%} of the flags agree with the marks."
        )
    else:
        yield "At no threshold did 80% of the flags agree with the marks, so let an agent confirm each."
