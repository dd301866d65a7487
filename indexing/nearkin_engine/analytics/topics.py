"""Clusters a period afresh."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.utils.extmath import randomized_svd

from nearkin_engine.clusters.assignment import strongest
from nearkin_engine.clusters.labels import KEYWORDS, keywords_of, labels_of
from nearkin_engine.clusters.sampling import sample_rows
from nearkin_engine.clusters.training import Grouping, group
from nearkin_engine.corpus.reading import batches
from nearkin_engine.numeric.arrays import Features, Floats, Ints, unit_rows
from nearkin_engine.records import Corpus
from nearkin_engine.results import Topic
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Conditions
from nearkin_engine.text.analyser import Analyser
from nearkin_engine.text.features import UNKNOWN, UNKNOWN_TRIGRAM
from nearkin_engine.text.preparation import prepare
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import quantise

_SAMPLE = 2000
_TYPICAL = 5
_NEW_TERMS, _NEW_DIMENSIONS = 20_000, 32


@dataclass(frozen=True)
class Topics:
    """Largest first, with ranks for ids. `unplaced` documents share no word with the rest, and are in no topic.

    `members` has each topic's ids, ascending.
    """

    topics: list[Topic]
    members: list[list[str]]
    documents: int
    unplaced: int


@dataclass(frozen=True)
class _Space:
    """The dense channels, and beside them an LSA of the terms that the model has never seen.

    What is new in a period tends to come with new words, which have no dense vector.
    """

    new_terms: Features
    axes: Floats

    @classmethod
    def of(cls, vectors: Vectors, seed: int) -> Self:
        features = vectors.features
        terms, holders = np.unique(features[(features >= UNKNOWN) & (features < UNKNOWN_TRIGRAM)], return_counts=True)
        commonest = np.argsort(-holders, kind="stable")[:_NEW_TERMS]
        terms = np.sort(terms[commonest[holders[commonest] > 1]])
        if not len(terms):
            return cls(terms, np.zeros((0, 1), np.float32))
        _, strengths, axes = randomized_svd(vectors.sparse(terms), _NEW_DIMENSIONS, n_iter=3, random_state=seed)
        return cls(terms, axes[strengths > 1e-6].T.astype(np.float32))

    def __call__(self, vectors: Vectors) -> Vectors:
        """The vectors with their direction in this space for a dense part."""
        count = len(vectors.dense)
        new = vectors.sparse(self.new_terms) @ self.axes if len(self.new_terms) else np.zeros((count, 1))
        dense = quantise(np.hstack([vectors.floats(), new], dtype=np.float32))
        return vectors._replace(dense=dense, pretrained=dense[:, :0], scales=np.ones((count, 2), np.float32))


def find_topics(
    snapshot: Snapshot, corpus: Corpus, conditions: Conditions, count: int | None, seed: int, sample_size: int = _SAMPLE
) -> Topics:
    """Topics are found on a sample of the documents that meet the conditions; their sizes count all of those."""
    sample = sample_rows(snapshot.blocks(conditions), sample_size, seed)
    if sample is None:
        return Topics([], [], 0, 0)
    space = _Space.of(sample.vectors, seed)
    vectors = space(sample.vectors)
    grouping = group(vectors, count, seed)
    if count is None:
        grouping = without_strays(grouping, vectors, seed)
    count, documents = len(grouping.centres), snapshot.count(conditions)
    members: list[list[str]] = [[] for _ in range(count)]
    for block in snapshot.blocks(conditions) if documents > len(sample) else [sample]:
        if count == 1:
            labels = np.zeros(len(block), np.int64)
        else:
            labels = grouping.labels if block is sample else strongest(space(block.vectors).floats(), grouping.rule)
        for topic, ids in enumerate(members):
            ids += block.ids.take(np.flatnonzero(labels == topic))
    members, sizes = list(map(sorted, members)), list(map(len, members))

    analyser = snapshot.model.analyser
    new_words = _spell(_telling_new_terms(sample, grouping.labels, count), corpus, analyser)
    keywords = keywords_of(sample.vectors, grouping.labels, count, analyser, new_words)
    closeness = np.einsum("ij,ij->i", unit_rows(vectors.floats()), grouping.centres[grouping.labels])
    by_closeness = np.argsort(-closeness, kind="stable")
    order = sorted(range(count), key=lambda topic: -sizes[topic])
    topics = []
    for rank, (topic, label) in enumerate(zip(order, labels_of([keywords[at] for at in order]), strict=True), 1):
        typical = sample.ids.take(by_closeness[grouping.labels[by_closeness] == topic][:_TYPICAL])
        topics.append(Topic(rank, label, tuple(keywords[topic]), sizes[topic], tuple(typical)))
    return Topics(topics, [members[topic] for topic in order], documents, documents - sum(sizes))


def without_strays(grouping: Grouping, vectors: Vectors, seed: int) -> Grouping:
    """One document is no topic: it joins the nearest."""
    sizes = np.bincount(grouping.labels[grouping.labels >= 0])
    kept = int((sizes > 1).sum())
    if kept in (0, len(sizes)):
        return grouping
    return group(vectors, kept, seed, np.where(grouping.labels < kept, grouping.labels, -1))


def _telling_new_terms(sample: Rows, labels: Ints, count: int) -> dict[int, int]:
    """The unseen terms that weigh most in each topic, each with the change number of a document that holds it."""
    vectors = sample.vectors
    (entries,) = ((vectors.features >= UNKNOWN) & (vectors.features < UNKNOWN_TRIGRAM)).nonzero()
    rows = np.searchsorted(vectors.offsets, entries, "right") - 1
    holders: dict[int, int] = {}
    for topic in range(count):
        own = labels[rows] == topic
        terms, first, positions = np.unique(vectors.features[entries[own]], return_index=True, return_inverse=True)
        heaviest = np.argsort(-np.bincount(positions, vectors.weights[entries[own]]), kind="stable")[: 2 * KEYWORDS]
        changes = sample.changes[rows[own][first[heaviest]]]
        holders |= dict(zip(terms[heaviest].tolist(), changes.tolist(), strict=True))
    return holders


def _spell(holders: dict[int, int], corpus: Corpus, analyser: Analyser) -> dict[int, str]:
    """Each term's commonest spelling in the holders. A build keeps no spelling of the terms that it does not know."""
    spellings: Counter[tuple[int, str]] = Counter()
    for records in batches(corpus, np.array(sorted(set(holders.values())), np.int64)):
        analysis = analyser.analyse(prepare((record.title, record.text), analyser.options) for record in records)
        for token in np.flatnonzero(np.isin(analysis.terms, list(holders))).tolist():
            spellings[int(analysis.terms[token]), analysis.tokens.spelling(token).lower()] += 1
    return {term: word for (term, word), _ in reversed(spellings.most_common()) if word.isalpha()}
