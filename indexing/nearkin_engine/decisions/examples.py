"""Reads the labelled documents that a classifier learns from, as matrices."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from nearkin_engine.corpus.reading import batches
from nearkin_engine.decisions.classifier import Settings
from nearkin_engine.decisions.features import Bags, count_features, tokens_of, weigh
from nearkin_engine.decisions.labels import MOST_VALUES, keys_of, labels_of, reading_order
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.arrays import Floats, Hashes, offsets_of, unit_rows
from nearkin_engine.numeric.hashtable import make_table
from nearkin_engine.numeric.ragged import join_runs
from nearkin_engine.records import Corpus, Record, Value
from nearkin_engine.segments.segment import Segment
from nearkin_engine.text.preparation import weighted

_ENTRIES, _ENTRIES_PER_DOCUMENT, _MOST_ENTRIES = 5_000_000, 10, 15_000_000
"""A sample ends at so many features in all: a fixed part, and a part that grows with the labelled documents."""
_MOST_DOCUMENTS = 100_000
_LONGEST_TEXT = 20_000
_MOST_WEIGHTS = 24_000_000
_FEW_DOCUMENTS = 1000
"""Up to here, a feature that only one document has is worth keeping."""
_AMPLE = 200_000
"""From this many documents times values, letter n-grams of one length do as well as three, at half the cost."""
_LIST_SHARE = 0.02
_IDF_POWER = 0.8


@dataclass(frozen=True)
class Examples:
    """`features` is (documents, features), and `labels` is (documents, values) of 0 and 1. `channels` are the dense
    and the pretrained channel as unit rows. `labelled` counts all documents that have the field, sampled or not.
    """

    ids: list[str]
    features: csr_array[np.float32]
    channels: tuple[Floats, Floats]
    labels: csr_array[np.float32]
    table: Hashes
    idf: Floats
    settings: Settings
    labelled: int


def read_examples(
    corpus: Corpus, segment: Segment, model: Model, field: str, progress: Callable[[], None]
) -> Examples | None:
    """None if no document has the field. A document's channels are taken from its row in the segment."""
    numbers, keys = reading_order(segment, field, model.analyser.options.seed)
    ngrams = (4, 4) if len(numbers) * len(keys) >= _AMPLE else (3, 5)
    room = min(_MOST_ENTRIES, _ENTRIES + _ENTRIES_PER_DOCUMENT * len(numbers))
    ids: list[str] = []
    labels: list[list[Value]] = []
    bags, channels = [], []
    for records in batches(corpus, numbers[:_MOST_DOCUMENTS]):
        progress()
        rows = segment.find([record.id for record in records])
        by_change = np.argsort(rows.changes)
        ids += [record.id for record in records]
        labels += [labels_of(record.fields[field]) for record in records]
        channels.append((rows.vectors.dense[by_change], rows.vectors.pretrained[by_change]))
        bags.append(_bags_of(records, model, ngrams))
        if (room := room - len(bags[-1].features)) <= 0:
            break
    if not ids:
        return None
    values = [value for value, _ in Counter(value for own in labels for value in own).most_common(MOST_VALUES)]
    settings = Settings(
        values=values,
        multiple=sum(len(own) > 1 for own in labels) > _LIST_SHARE * len(labels),
        partial=not np.isin(keys, keys_of(values)).all(),
        ngrams=ngrams,
    )
    dense, pretrained = (unit_rows(np.vstack(parts).astype(np.float32)) for parts in zip(*channels, strict=True))
    features, table, idf = _weighted(Bags(*join_runs(bags)), len(values))
    return Examples(ids, features, (dense, pretrained), _indicators(labels, values), table, idf, settings, len(numbers))


def _bags_of(records: Sequence[Record], model: Model, ngrams: tuple[int, int]) -> Bags:
    analyser = model.analyser
    prepare = partial(weighted, options=analyser.options, boilerplate=model.boilerplate)
    pieces = [prepare((record.title[:_LONGEST_TEXT], record.text[:_LONGEST_TEXT])).pieces() for record in records]
    tokens = tokens_of(analyser.analyse([text for own in pieces for text, _ in own]))
    offsets, features, counts = count_features(tokens, offsets_of(list(map(len, pieces))), analyser.folding, *ngrams)
    return Bags(offsets, features.copy(), counts.copy())


def _weighted(bags: Bags, values: int) -> tuple[csr_array[np.float32], Hashes, Floats]:
    """The TF-IDF matrix of the commonest features, the table of their columns, and their IDF."""
    documents = len(bags.offsets) - 1
    features, frequencies = np.unique(bags.features, return_counts=True)
    (kept,) = (frequencies > (documents > _FEW_DOCUMENTS)).nonzero()
    kept = kept[np.argsort(-frequencies[kept], kind="stable")[: _MOST_WEIGHTS // max(values, 32)]]
    table = make_table(features[kept], np.arange(len(kept)))
    idf = ((1 + np.log((1 + documents) / (1 + np.append(frequencies[kept], 1)))) ** _IDF_POWER).astype(np.float32)
    offsets, columns, weights, _ = weigh(tuple(bags), table, idf)
    shape = documents, max(1, len(kept))
    return csr_array((weights, columns.astype(np.int32), offsets.astype(np.int32)), shape), table, idf


def _indicators(labels: list[list[Value]], values: list[Value]) -> csr_array[np.float32]:
    column_of = {value: column for column, value in enumerate(values)}
    runs = [[column_of[value] for value in own if value in column_of] for own in labels]
    columns = np.array([column for run in runs for column in run], np.int64)
    entries = np.ones(len(columns), np.float32), columns, offsets_of(list(map(len, runs)))
    return csr_array(entries, (len(labels), len(values)))
