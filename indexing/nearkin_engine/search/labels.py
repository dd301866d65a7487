"""Clusters' labels and keywords as they may be shown: with no word that only deleted documents had."""

import re
import threading
from collections.abc import Iterable, Iterator

import numpy as np

from nearkin_engine.clusters.assignment import Description
from nearkin_engine.numeric.arrays import Strings
from nearkin_engine.records import in_cluster
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.segments.segment import Segment
from nearkin_engine.vectors.vectors import SPARSE_UNIT
from nearkin_engine.vectors.weighting import from_floats

_LABEL_WORDS = 3

Names = tuple[str, tuple[str, ...]]
"""A label and keywords."""


class ClusterLabels:
    """A keyword is shown while some member of its cluster has the word. Safe to share between threads.

    One such member is remembered for each keyword, so a cluster is searched again only when one of those changes.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._descriptions = {about.id: about for about in snapshot.model.clusters.descriptions}
        self._shown: dict[int, Names] = {}
        self._witnesses: dict[int, dict[str, str | None]] = {}
        """By cluster and keyword, a document of the build that has it. None is final, since a build only shrinks."""
        self._lock = threading.Lock()

    def __getitem__(self, cluster: int) -> Names:
        if names := self._shown.get(cluster):
            return names
        with self._lock:
            names = self._shown[cluster] = self._names(self._descriptions[cluster])
        return names

    def advance(self, snapshot: Snapshot, changed_ids: Iterable[str]) -> None:
        """Takes the snapshot that follows from changes to these documents."""
        changed = set(changed_ids)
        with self._lock:
            self._snapshot = snapshot
            for cluster, witnesses in self._witnesses.items():
                if None in witnesses.values() or not changed.isdisjoint(witnesses.values()):
                    self._witnesses[cluster] = {word: id for word, id in witnesses.items() if id not in changed}
                    self._shown.pop(cluster, None)

    def _names(self, about: Description) -> Names:
        built, witnesses = self._snapshot.built, self._witnesses.setdefault(about.id, {})
        for word in about.keywords:
            if word not in witnesses:
                witnesses[word] = self._member_with(word, about.id, built) if built else None
        keywords = tuple(
            word
            for word in about.keywords
            if witnesses[word] is not None
            or any(self._member_with(word, about.id, fresh) is not None for fresh in self._snapshot.fresh)
        )
        if set(about.label.split(", ")).isdisjoint(set(about.keywords) - set(keywords)):
            return about.label, keywords
        return ", ".join(keywords[:_LABEL_WORDS]) or f"cluster {about.id}", keywords

    def _member_with(self, word: str, cluster: int, segment: Segment) -> str | None:
        model = self._snapshot.model
        terms = np.array(list(_positions(model.analyser.words, word)), np.uint32)
        nothing = from_floats(np.zeros((1, len(model.clusters.rule)), np.float32), model.encoder.dimensions)
        weights = np.full(len(terms), SPARSE_UNIT // max(1, len(terms)), np.int16)
        query = nothing._replace(offsets=np.array([0, len(terms)]), features=terms, weights=weights)
        return next((hit.id for hit in segment.search(query, 1, (in_cluster(cluster),), ())), None)


def _positions(words: Strings, word: str) -> Iterator[int]:
    """The terms that are spelled so. Analysing the word would not do, since spellings are kept in lower case."""
    pattern, start = re.compile(re.escape(word.encode())), 0
    while found := pattern.search(words.utf8.data, start):
        term = int(words.offsets.searchsorted(found.start(), "right")) - 1
        start = int(words.offsets[term + 1])
        if found.span() == (words.offsets[term], start):
            yield term
