"""Fits duplicate mode to the duplicates that a tracker has marked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from nearkin_engine.corpus.reading import batches, draw
from nearkin_engine.decisions.calibration import fit_logistic
from nearkin_engine.decisions.labels import having, labels_of, reading_order
from nearkin_engine.decisions.ranking import circumstances
from nearkin_engine.decisions.scoring import BACKGROUND_RANK, Duplication, evidence
from nearkin_engine.decisions.times import DAY, moment_of, within
from nearkin_engine.numeric.arrays import Array, Mask
from nearkin_engine.records import METADATA_PREFIX, Corpus, Record
from nearkin_engine.results import DuplicateReport
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.vectors.vectors import Vectors

LINK_FIELD = METADATA_PREFIX + "duplicate_of"
_MOST_LINKS, _MOST_CASES, _FEWEST_CASES = 20_000, 300, 5
_CANDIDATES, _RECENT_DAYS = 30, 30
_DENSE, _DECAYS = (Duplication().dense, 0.2, 1.0), (Duplication().decay, 0.07, 0.2, 0.3, 0.0)
_CLEAR_GAIN = 1.5
"""Another ranking is taken if it gains this many standard errors on the default."""
_PRIOR_CASES = 10
"""The default probabilities count as much as this many marked duplicates."""


@dataclass(frozen=True)
class _Case:
    """A document as a query. The arrays are (1, candidates); `right` marks its duplicates."""

    vector: Vectors
    dense: Array
    others: Array
    days: Array
    adequacies: Array
    right: Mask

    def ranked(self, scoring: Duplication) -> tuple[Array, Mask]:
        """The scores of the best candidates, padded with zeros, and which are right."""
        (scores,) = scoring.scores(scoring.dense * self.dense + self.others, self.vector, self.days, self.adequacies)
        best = np.argsort(-scores)[:BACKGROUND_RANK]
        padding = 0, BACKGROUND_RANK - len(best)
        return np.pad(scores[best], padding), np.pad(self.right[best], padding)


def originals_of(record: Record) -> list[str]:
    """The ids that a document is marked as a duplicate of."""
    labels = labels_of(record.fields.get(LINK_FIELD, ()))
    ids = (label.strip() if isinstance(label, str) else f"{label:.0f}" for label in labels)
    return [id for id in ids if id != record.id]


def families_of(records: Iterable[Record]) -> dict[str, int]:
    """For each id in a link, a number that it shares with all that links join it to."""
    positions: dict[str, int] = {}
    ends = [
        (positions.setdefault(record.id, len(positions)), positions.setdefault(original, len(positions)))
        for record in records
        for original in originals_of(record)
    ]
    if not ends:
        return {}
    graph = coo_array((np.ones(len(ends)), tuple(np.array(ends).T)), (len(positions), len(positions)))
    return dict(zip(positions, connected_components(graph, directed=False)[1].tolist(), strict=True))


def fit_to_links(
    corpus: Corpus, snapshot: Snapshot, progress: Callable[[], None]
) -> tuple[Duplication, DuplicateReport] | None:
    """None unless some marked duplicates have their original in the snapshot, which holds a build alone."""
    if snapshot.built is None or (linked := snapshot.count((having(LINK_FIELD),))) < _FEWEST_CASES:
        return None
    seed = snapshot.model.analyser.options.seed
    numbers = np.random.default_rng(seed).permutation(reading_order(snapshot.built, LINK_FIELD, seed)[0])
    usable: list[Record] = []
    links: list[Record] = []
    for records in batches(corpus, numbers[:_MOST_LINKS]):
        progress()
        links += [Record(record.id, record.change, "", "", record.fields) for record in records]
        rows = snapshot.built.find({id for record in records for id in originals_of(record)})
        present = set(rows.ids.take(np.arange(len(rows))))
        usable += [record for record in records if present.intersection(originals_of(record))][
            : _MOST_CASES - len(usable)
        ]
    families = families_of(links)

    def cases_of(records: Sequence[Record]) -> list[_Case]:
        progress()
        return [case for record in records if (case := _case(record, snapshot, families))]

    marked = cases_of(usable)
    if len(marked) < _FEWEST_CASES:
        return None
    sample = draw(corpus, corpus.numbers(), seed, _MOST_CASES)
    unmarked = cases_of([record for record in sample if LINK_FIELD not in record.fields])
    scoring = _best_ranking(marked)
    scores, right = map(np.array, zip(*(case.ranked(scoring) for case in marked + unmarked), strict=True))
    # The two samples stand for parts of the collection of very different sizes.
    rest = (snapshot.count() - linked) / linked * len(marked) / max(1, len(unmarked))
    weights = np.repeat([1.0, rest], [len(marked), len(unmarked)])
    fitted = scoring.model_copy(update={"odds": _odds(scores, right, weights, _PRIOR_CASES / len(marked))})
    return fitted, DuplicateReport(len(marked), round(float(right[: len(marked), :3].any(axis=1).mean()), 4))


def _case(record: Record, snapshot: Snapshot, families: dict[str, int]) -> _Case | None:
    """Candidates are the best matches and the best recent ones, less those written after the document."""
    model, default = snapshot.model, Duplication()
    vector = model.read_query((record.title, record.text), pretrained=snapshot.pretrained_of(record.id)).vector
    if vector.is_blank:
        return None
    moment = moment_of(record.fields)
    periods: list[Conditions] = [()]
    if not np.isnan(moment):
        periods = [(within(moment - days * DAY / 2, days / 2 + 1e-6),) for days in (40_000, _RECENT_DAYS)]
    searched = default.searched(vector)
    ids = list(
        {hit.id: None for period in periods for hit in snapshot.search(searched, _CANDIDATES, period, [record.id])}
    )
    if not ids:
        return None
    rows, family = snapshot.rows_of(ids), families.get(record.id, -1)
    whole, lessened = (
        np.add(*rows.vectors.products(each)).T for each in (Duplication(dense=1).searched(vector), searched)
    )
    dense = (whole - lessened) / (1 - default.dense)
    right = np.array([families.get(id) == family for id in ids])
    return _Case(vector, dense, whole - dense, *circumstances(rows, vector, np.array([moment]), model.encoder), right)


def _best_ranking(cases: list[_Case]) -> Duplication:
    """By the reciprocal rank of the first right hit."""
    trials = [Duplication(dense=dense, decay=decay) for dense, decay in product(_DENSE, _DECAYS)]
    discounts = 1 / np.arange(1, BACKGROUND_RANK + 1)
    ranks = np.array([[(case.ranked(trial)[1] * discounts).max() for case in cases] for trial in trials])
    gains = ranks - ranks[0]
    return trials[int(np.argmax(gains.mean(axis=1) - _CLEAR_GAIN * gains.std(axis=1) / np.sqrt(len(cases))))]


def _odds(scores: Array, right: Mask, weights: Array, prior_share: float) -> tuple[float, ...]:
    """A logistic fit to the marks, each blended with the default probability. A higher score never gets lower odds."""
    default = Duplication()
    targets = ((right + prior_share * default.probabilities(scores)) / (1 + prior_share)).ravel()
    inputs, weights = evidence(scores).reshape(len(targets), -1), np.repeat(weights, scores.shape[1])
    model = fit_logistic(inputs, targets, weights)
    score, background, behind = model.coef_[0].tolist()
    return (score, background, behind, float(model.intercept_[0])) if score > max(0, behind) else default.odds
