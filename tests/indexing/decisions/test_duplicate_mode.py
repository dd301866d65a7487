import random
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.decisions.decider import Decider
from nearkin_engine.decisions.groups import _around_centres, groups_of
from nearkin_engine.decisions.scoring import Duplication
from nearkin_engine.decisions.times import DAY
from nearkin_engine.evaluation.verification import verify
from nearkin_engine.records import DAYS, Condition, Deletion, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset
from tests.indexing.corpora import topical

YEARS = 1500 * DAY


def dated(records):
    """Times, bare dates and no date, over four years from 1970."""
    rng = random.Random(0)
    kinds = [
        lambda moment: {"date": [moment]},
        lambda moment: {"date": [DAYS + date(1970, 1, 1).toordinal() + moment // DAY]},
    ] * 10 + [lambda moment: {}]
    return [replace(each, fields={**each.fields, **rng.choice(kinds)(rng.uniform(0, YEARS))}) for each in records]


RECORDS = dated(topical(900))


def reworded(record, share, rng):
    filler = rng.choice(RECORDS[record.change % 6 - 1 :: 6]).text.split()
    return " ".join(word if rng.random() < share else rng.choice(filler) for word in record.text.split())


@pytest.fixture(scope="module")
def built(build_with):
    return build_with(RECORDS, language="en", clusters=6)


@pytest.fixture
def decider(built):
    return Decider(Searcher(built))


@pytest.mark.parametrize("seed", range(12))
def test_the_index_gives_the_exact_ranking_by_time(decider, seed):
    rng = random.Random(seed)
    decider.searcher.apply([Deletion("d00007", 5000), *dated(topical(20, seed=seed, start=5001))])
    mode, half_life = [("duplicate", None), ("duplicate", 20), ("related", 3), ("related", 200)][seed % 4]
    conditions = (Condition("tags", words=("a",)),) * (seed % 3 == 0)
    query = Query(text=rng.choice(RECORDS).text, mode=mode, half_life=half_life, date=rng.uniform(0, YEARS))
    served, exact = (decider.search(replace(query, conditions=conditions, exact=e)).hits for e in (False, True))
    assert [hit.id for hit in served] == [hit.id for hit in exact] and len(served) == 10
    assert [hit.score for hit in served] == pytest.approx([hit.score for hit in exact], abs=3e-6)


def test_verify_measures_duplicate_mode(decider, monkeypatch):
    def recall():
        return verify(decider.searcher, MemoryCorpus(RECORDS), queries=30, scoring=decider.duplication).recall

    assert recall() > 0.99
    monkeypatch.setattr("nearkin_engine.decisions.ranking._ROUNDS", 1)
    assert recall() < 0.95


def test_a_hits_score_and_probability_do_not_depend_on_k(decider):
    query = Query(text=RECORDS[3].text, mode="duplicate", date=YEARS / 2)
    few, many = (decider.search(replace(query, k=k)).hits for k in (2, 50))
    assert few == many[:2] and many[0].score <= 1
    probabilities = [hit.duplicate_probability for hit in many]
    assert probabilities == sorted(probabilities, reverse=True)


def test_a_copy_is_a_duplicate_at_any_age_and_a_document_on_the_subject_is_none(decider):
    copy, related, *_ = decider.search(Query(text=RECORDS[3].text, mode="duplicate", date=10 * YEARS)).hits
    assert copy.id == RECORDS[3].id and copy.duplicate_probability > 0.85 and related.duplicate_probability < 0.05
    (new,) = topical(1, seed=9)
    assert decider.search(Query(text=new.text, mode="duplicate", date=YEARS)).hits[0].duplicate_probability < 0.5


def test_groups_hold_the_planted_duplicates_alone_with_the_earliest_first(decider):
    rng, changes, expected = random.Random(0), [], []
    for original, copies in zip((each for each in RECORDS if each.fields.get("date", [DAYS])[0] < YEARS), (1, 2, 45)):  # noqa: B905
        expected.append([original.id, *(f"{original.id}-{number}" for number in range(copies))])
        for number, id in enumerate(expected[-1][1:], 1):
            fields = {"date": [original.fields["date"][0] + number * 3600]}
            changes.append(Record(id, 5000 + len(changes), "", reworded(original, 0.97, rng), fields))
    decider.searcher.apply(changes)
    snapshot = decider.searcher.snapshot
    groups = groups_of(Subset.of(snapshot), snapshot.model.encoder, decider.duplication, 0.7)
    assert sorted(group.ids for group in groups) == expected and min(group.probability for group in groups) > 0.8


def test_a_chain_of_pairs_does_not_become_one_group():
    centres = _around_centres(np.arange(8), np.arange(1, 9), np.ones(8), 10)
    assert np.bincount(centres).max() == 3 and centres[9] == 9


def test_a_build_fits_to_marked_duplicates(build_with, built):
    """On this tracker a duplicate is filed years after its original, in many other words."""
    rng, unfitted = random.Random(0), Decider(Searcher(built)).duplication
    originals = [each for each in RECORDS if each.fields.get("date", [DAYS])[0] < YEARS / 3]
    marked = [
        Record(f"m{n}", 5000 + n, "", reworded(each, 0.55, rng), {"date": [YEARS], "metadata.duplicate_of": [each.id]})
        for n, each in enumerate(originals[:80])
    ]
    missing = Record("lost", 6000, "", "kernel panic", {"metadata.duplicate_of": ["elsewhere"]})
    fitted = build_with([*RECORDS, *marked, missing], built, language="en", clusters=6)
    assert (unfitted, built.manifest.duplicates, fitted.manifest.duplicates.links) == (Duplication(), None, 80)

    def found(build):
        decider = Decider(Searcher(build))
        queries = [
            Query(text=reworded(each, 0.55, random.Random(1)), mode="duplicate", date=YEARS) for each in originals[80:]
        ]
        firsts = [
            decider.search(replace(query, exclude_ids=tuple(each.id for each in marked))).hits[0] for query in queries
        ]
        return np.mean(
            [hit.duplicate_probability * (hit.id == each.id) for hit, each in zip(firsts, originals[80:], strict=True)]
        )

    assert Decider(Searcher(fitted)).duplication.decay < Duplication().decay
    assert found(fitted) > found(built) + 0.1
