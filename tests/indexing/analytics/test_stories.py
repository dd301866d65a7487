import random
from dataclasses import replace

import numpy as np
import pytest

from nearkin_engine.analytics.stories import find_stories
from nearkin_engine.analytics.surprise import DAY
from nearkin_engine.analytics.thresholds import Thresholds
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset
from nearkin_engine.segments.rows import Rows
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
    rng, sizes = random.Random(0), [100, 40, 9, 5, 3, 2, 2] + [1] * 300
    subjects = [subject for subject, size in enumerate(sizes) for _ in range(size)]
    snapshot = Searcher(build_with(numbered(text_on(subject, rng) for subject in subjects), language="en")).snapshot
    stories = stories_of(snapshot)
    assert [{subjects[place] for place in story} for story in stories[:7]] == [{each} for each in range(7)]
    assert [len(story) for story in stories[:7]] == pytest.approx(sizes[:7], rel=0.15)
    assert sum(map(len, stories[7:])) < 30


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


def test_what_all_documents_share_does_not_make_them_one_story():
    rng, template = random.Random(0), " ".join(words_of("template", 10))
    snapshot = unbuilt([f"{template} {text_on(n // 3, rng)}" for n in range(120)])
    assert stories_of(snapshot) == [[n, n + 1, n + 2] for n in range(0, 120, 3)]


def test_a_pretrained_channel_joins_stories_across_languages_only(tickets):
    # A swollen battery in three languages, and two English tickets that share no word.
    ids = ["T-1025", "T-1041", "T-1074", "T-1047", "T-1076"]
    rows = Rows.join([tickets.snapshot.built.find([id]) for id in ids])
    meanings = np.array([[127, 9], [127, 0], [120, 20], [0, 127], [0, 127]], np.int8)
    rows = replace(rows, vectors=rows.vectors._replace(pretrained=meanings))
    subset = Subset(((LocalSegment.of(rows, tickets.snapshot.model.encoder.known_features), np.arange(len(ids))),))
    thresholds = replace(Thresholds.of(tickets.snapshot), background=0.1)
    found = find_stories(subset, np.full(len(ids), np.nan), thresholds)
    assert (len(found), found[0].tolist()) == (1, [0, 1, 2])


@pytest.mark.parametrize("texts", [[], ["alone"], ["", "!"]])
def test_too_few_words_make_no_story(texts):
    assert stories_of(unbuilt(texts)) == []
