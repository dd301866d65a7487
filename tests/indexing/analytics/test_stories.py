import random

import numpy as np
import pytest

from nearkin_engine.analytics.stories import find_stories
from nearkin_engine.analytics.surprise import DAY
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset
from tests.harness.events import text_on, words_of
from tests.indexing.corpora import numbered


def stories_of(snapshot, days=None):
    """Each story as the places of its documents in the order of writing."""
    subset = Subset.of(snapshot)
    places = subset.changes - 1
    times = np.full(len(subset), np.nan) if days is None else np.array(days, float)[places] * DAY
    found = find_stories(subset, times, Thresholds.of(snapshot))
    return sorted(places[found[story]].tolist() for story in range(len(found)))


def unbuilt(texts):
    searcher = Searcher(None)
    searcher.apply(numbered(texts))
    return searcher.snapshot


def test_stories_of_every_size_are_found_and_lone_documents_stay_alone(build_with):
    rng, sizes = random.Random(0), [150, 40, 9, 5, 3, 2, 2] + [1] * 60
    subjects = [subject for subject, size in enumerate(sizes) for _ in range(size)]
    snapshot = Searcher(build_with(numbered(text_on(subject, rng) for subject in subjects))).snapshot
    assert stories_of(snapshot) == [np.flatnonzero(np.array(subjects) == each).tolist() for each in range(7)]


def test_many_copies_of_one_text_are_one_story():
    assert stories_of(unbuilt(["disk full on server"] * 700 + ["lunch menu"])) == [list(range(700))]


def test_the_same_subject_in_another_season_is_another_story():
    rng = random.Random(0)
    snapshot = unbuilt([text_on("flood", rng) for _ in range(40)] + [text_on(n, rng) for n in range(20)])
    days = [n // 2 * 90 + n % 2 for n in range(40)] + [0] * 20
    assert stories_of(snapshot, days) == [[n, n + 1] for n in range(0, 40, 2)]
    assert stories_of(snapshot) == [list(range(40))]


def test_an_undated_document_joins_a_dated_story_and_comes_last():
    rng = random.Random(0)
    snapshot = unbuilt([text_on("flood", rng) for _ in range(4)] + [text_on(n, rng) for n in range(20)])
    assert stories_of(snapshot, [np.nan, 201, 200, 202, *range(20)]) == [[2, 1, 3, 0]]


def test_the_threshold_rises_with_the_likeness_of_unrelated_documents(build_with):
    def threshold(shared):
        rng = random.Random(0)
        texts = [" ".join([text_on(n % 100, rng), *rng.sample(words_of("jargon", 12), shared)]) for n in range(300)]
        return Thresholds.of(Searcher(build_with(numbered(texts), dense_weight=0)).snapshot).by_language[0]

    assert threshold(8) > 1.2 * threshold(0)


@pytest.mark.parametrize("texts", [[], ["alone"], ["", "!"]])
def test_too_few_words_make_no_story(texts):
    assert stories_of(unbuilt(texts)) == []
