import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.corpus.memory import MemoryCorpus
from nearkin_engine.evaluation.baselines import Recipe
from nearkin_engine.evaluation.comparison import evaluate
from nearkin_engine.evaluation.dataset import Dataset, TooLittleDataError
from nearkin_engine.evaluation.plans import METHODS, EvaluationPlan, TuningPlan
from nearkin_engine.evaluation.task import Task
from nearkin_engine.evaluation.tuning import tune
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from tests.harness.tickets import tickets

OPTIONS = BuildOptions(language="en")
SMALL = Recipe(vector_size=8, epochs=3)


def desk(count=100):
    return [
        Record(each["id"], change, each["title"], each["text"], {"queue": [each["metadata"]["queue"]]})
        for change, each in enumerate(tickets(count), 1)
    ]


def drawn(records, field="queue", most=1000, seed=0):
    return Dataset.draw(MemoryCorpus(records), field, most, seed)


def sized(sizes, unlabelled=0):
    fields = [{"queue": [float(label)]} for label, size in enumerate(sizes) for _ in range(size)] + [{}] * unlabelled
    return [Record(str(change), change, "", "word", each) for change, each in enumerate(fields, 1)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(1, 40), max_size=8), st.integers(4, 200), st.integers(0, 9))
def test_splits_are_stratified_and_samples_balanced(sizes, size, seed):
    dataset = drawn(sized([5, 5, *sizes], unlabelled=7), seed=seed)
    everything = np.arange(len(dataset.records))
    training, held = dataset.split(everything, 5)
    assert sorted([*training, *held]) == everything.tolist()
    assert set(dataset.labels[held]) <= set(dataset.labels[training]) - {-1}
    for label in range(len(dataset.categories)):
        assert abs((dataset.labels[held] == label).sum() - (dataset.labels == label).sum() / 5) < 1

    categories, each = dataset.balanced_shape(size, None)
    rows = dataset.balanced_sample(categories, each, 0)
    assert categories > 1 and each > 1 and len(set(rows)) == len(rows) <= size
    assert Counter(dataset.labels[rows].tolist()) == dict.fromkeys(range(categories), each)


def test_a_rare_label_does_not_shrink_the_sample():
    dataset = drawn(sized([200, 150, 100, 3]))
    assert (dataset.balanced_shape(300, None), dataset.balanced_shape(300, 2)) == ((3, 100), (2, 150))


def test_a_sample_takes_the_few_labelled_documents_first():
    dataset = drawn(sized([6, 4], unlabelled=500), most=30)
    assert (Counter(dataset.labels.tolist()), dataset.categories) == ({0: 6, 1: 4, -1: 20}, ["0", "1"])


@pytest.mark.parametrize("sizes", [[20], [1] * 20, [2, 2]])
def test_labels_that_cannot_be_tested_are_refused(sizes):
    with pytest.raises(TooLittleDataError):
        evaluate(drawn(sized(sizes)), OPTIONS, EvaluationPlan(), SMALL)


@pytest.mark.parametrize("train_on", ["split", "collection", "sample"])
def test_plain_subjects_score_fully_and_a_seed_repeats_every_figure(train_on):
    plan = EvaluationPlan(sample_size=(40,), repeats=2, train_on=train_on)
    found, again = (evaluate(drawn(desk()), OPTIONS, plan, SMALL).model_copy(update={"seconds": 0}) for _ in "12")
    assert found == again
    assert [row.method for row in found.ranking] == [row.method for row in found.clustering] == list(METHODS)
    assert (found.queries, found.ranking[0].ndcg.mean, found.ranking[1].ndcg.mean) == (20, 1, 1)
    assert (found.clustering[0].documents, found.clustering[0].repeats, found.clustering[0].mcc.mean) == (40, 2, 1)
    assert sorted(row.counts for row in found.table.clusters) == sorted((25 * np.eye(4)).tolist())


def test_random_labels_score_as_chance_so_no_query_finds_itself():
    rng = random.Random(0)
    records = [replace(record, fields={"queue": [rng.choice("abcd")]}) for record in desk(400)]
    found = evaluate(drawn(records), OPTIONS, EvaluationPlan(k=1, repeats=1), SMALL)
    assert all(row.precision.mean < 0.45 for row in found.ranking)
    assert all(abs(row.mcc.mean) < 0.05 for row in found.clustering)


def test_without_labels_one_part_of_a_document_must_find_the_other():
    words = ["".join(random.Random(n).choices("bdfgklmnprtaeiou", k=12)) for n in range(40)]
    records = [Record(word, n, "", f"{word} {word} first {word} {word} second") for n, word in enumerate(words, 1)]
    dataset = drawn(records, None)
    task = Task.of(dataset, *dataset.split(np.arange(40), 5), OPTIONS)
    assert {query.text.split()[-1] for query in task.queries} == {"first"}
    assert sum("first" in document.text for document in task.documents) == 32
    found = evaluate(dataset, OPTIONS, EvaluationPlan(), SMALL)
    assert (found.relevance, found.clustering, found.table) == ("pairs", [], None)
    assert (found.ranking[0].ndcg.mean, found.ranking[0].precision.mean) == (1, 0.1)


def test_texts_with_nothing_to_learn_from_still_get_scores():
    records = [replace(record, title="", text="the of") for record in desk(20)]
    assert len(evaluate(drawn(records), OPTIONS, EvaluationPlan(repeats=1), SMALL).ranking) == len(METHODS)


def inflected():
    """A label's documents share a stem and nothing else, each in a form of its own."""
    stems = ["connect", "print", "refund", "lock", "install", "crash", "reboot", "export", "import", "load"]
    words = [(stem, stem + ending) for stem in stems for ending in ("", "s", "ed", "ing", "ings")]
    return [Record(word, change, "", word, {"queue": [stem]}) for change, (stem, word) in enumerate(words, 1)]


def test_the_winner_is_chosen_on_validation_and_reported_on_the_test_split():
    poor = BuildOptions(language="en", normalizer="none", subword_weight=0, dense_weight=0)
    found = tune(drawn(inflected()), poor, TuningPlan(), {"normalizer": ("none", "stem"), "window": (0, 3)})
    assert len(found.trials) == 5 and found.trials[0].settings == {}
    assert found.options == {"normalizer": "stem", "train_words": False}
    assert (found.validation_queries, found.queries, found.winner.scores["ndcg"]) == (10, 10, 1)
    assert found.gain.mean == pytest.approx(1 - found.current.scores["ndcg"], abs=1e-3) and found.gain.mean > 0
    assert [(curve.setting, curve.scores[1]) for curve in found.curves] == [("normalizer", 1), ("window", 1)]


def test_a_grid_over_weights_passes_over_the_corner_with_none():
    axes = {"dense_weight": (0, 1), "lexical_weight": (0, 1), "subword_weight": (0,)}
    assert len(tune(drawn(desk()), OPTIONS, TuningPlan(), axes).trials) == 1 + 3


def test_the_collections_settings_win_a_tie_and_a_walk_takes_one_setting_at_a_time():
    axes = {"epochs": (5, 10), "vector_size": (16, 32)}
    found = tune(drawn(desk()), OPTIONS, TuningPlan(search="stepwise"), axes)
    assert [list(trial.settings) for trial in found.trials] == [[], *[["epochs"]] * 2, *[["vector_size"]] * 2]
    assert (found.options, found.gain.mean) == ({}, 0)
