"""The settings that a build chooses for each language, from its documents' number and length."""

import math
from functools import lru_cache

from pydantic import BaseModel

from nearkin_engine.errors import InvalidOptionError
from nearkin_engine.options import BuildOptions
from nearkin_engine.vectors.weighting import CHANNELS

VECTOR_SIZE = 128
_ONE_LINER, _ARTICLE = 12, 160
_LEAST_DENSE_SHARE = 0.06


class Profile(BaseModel):
    """The settings chosen for one language. `shortness` runs from 0, for articles, to 1, for one-line tickets."""

    language: str
    documents: int
    tokens: int
    median_words: float
    shortness: float
    weights: dict[str, float]
    min_df: int
    epochs: int
    term_idf_power: float
    trigram_idf_power: float
    whitening: float
    neighbours: int
    smoothing_steps: int


@lru_cache(maxsize=64)
def shortness_of(words: float) -> float:
    """From 0, for the length of an article, to 1, for that of a one-line ticket."""
    return _ramp(math.log(max(1.0, words)), math.log(_ARTICLE), math.log(_ONE_LINER))


@lru_cache(maxsize=1024)
def dense_share(query_words: float, document_words: float) -> float:
    """The share of its weight that the dense channel keeps in a query.

    A few words asked of long documents name particulars. The dense channel knows only subjects, and would blur those.
    """
    kept = min(1.0, max(_LEAST_DENSE_SHARE, (2 * query_words / max(1.0, document_words)) ** 2))
    return 1 - (1 - kept) * _ramp(shortness_of(document_words), 0.9, 0.5)


def choose_profile(
    language: str, documents: int, tokens: int, median_words: float, titled_share: float, options: BuildOptions
) -> Profile:
    """docs/quality.md gives the measurements behind these rules."""
    shortness = shortness_of(median_words)
    # A title over a paragraph is the form of a report, and reports are told apart by their rare words.
    reports = titled_share * _ramp(shortness, 0.15, 0.25) * _ramp(shortness, 1, 0.7)
    return Profile(
        language=language,
        documents=documents,
        tokens=tokens,
        median_words=median_words,
        shortness=round(shortness, 3),
        weights=_weights(shortness, reports, documents, options),
        min_df=options.min_df or (2 if documents >= 100 else 1),
        epochs=options.epochs or max(5, min(10, round(40_000_000 / max(1, tokens)))),
        term_idf_power=round(1 - 0.25 * shortness + 0.25 * reports, 3),
        trigram_idf_power=round(1 - 0.5 * shortness + 0.25 * reports, 3),
        whitening=round(0.3 + 0.2 * shortness, 3),
        neighbours=min(5, documents // 20),
        smoothing_steps=2 + round(5 * shortness),
    )


def _ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, 1 from `end`, and linear between."""
    return min(1.0, max(0.0, (value - start) / (end - start)))


def _weights(shortness: float, reports: float, documents: int, options: BuildOptions) -> dict[str, float]:
    """Weights that the user gives stand, and the chosen ones share what is left of 1."""
    # The dense channel learns what short texts mean from their neighbours, and so gains from their number.
    learned = 0.15 * _ramp(shortness, 0.7, 1) * _ramp(math.log10(max(1, documents)), 3, 4)
    dense = (0.3 + 0.1 * shortness + learned - 0.13 * reports) * min(1.0, documents / 50)
    subword = 0.48 * shortness - learned + 0.04 * reports if shortness > 0.15 else 0.0
    pretrained = 0.25 + 0.25 * shortness if options.encoder else 0.0
    own = [dense, 1 - dense - subword, subword]
    chosen = dict(zip(CHANNELS, [*(weight * (1 - pretrained) for weight in own), pretrained], strict=True))
    given = {channel: weight for channel in CHANNELS if (weight := getattr(options, f"{channel}_weight")) is not None}
    if given.get("pretrained") and not options.encoder:
        raise InvalidOptionError("The pretrained channel has a weight but no model. Pass --encoder.")
    free = sum(weight for channel, weight in chosen.items() if channel not in given)
    room = max(0.0, 1 - sum(given.values()))
    weights = {channel: weight * room / free if free else 0.0 for channel, weight in chosen.items()} | given
    if not (total := sum(weights.values())):
        raise InvalidOptionError("The channels' weights are all zero. Give at least one of them a weight.")
    return {channel: round(weight / total, 4) for channel, weight in weights.items()}
