"""Compiles the kernels of stories, incidents and the map, for an image whose files cannot be written to later."""

import numpy as np

from nearkin_engine.analytics import tsne
from nearkin_engine.analytics.incidents import find_incidents
from nearkin_engine.analytics.stories import find_stories
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.records import Record
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset


def warm_up() -> None:
    searcher, is_recent = Searcher(None), np.arange(100) < 10
    texts = np.where(is_recent, "warm kernels", "cold starts").tolist()
    searcher.apply([Record(str(change), change, "", text) for change, text in enumerate(texts, 1)])
    subset = Subset.of(searcher.snapshot)
    times = np.where(is_recent[subset.changes - 1], 0, -np.inf)
    find_incidents(subset, times, 0)
    find_stories(subset, np.zeros(len(subset)), Thresholds.of(searcher.snapshot))
    tsne.embed(np.eye(3), 0)
