import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import f1_score, matthews_corrcoef

from nearkin_engine.evaluation.metrics import Pairs, contingency, estimate, ranking_scores

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(st.lists(st.tuples(st.integers(-1, 4), st.integers(0, 3)), min_size=2, max_size=30))
@pytest.mark.filterwarnings("ignore:A single label")
def test_f1_and_mcc_agree_with_a_list_of_all_pairs(documents):
    listed = [(a[1] == b[1], a[0] == b[0] != -1) for a, b in combinations(documents, 2)]
    counts = Counter(listed)
    pairs = Pairs.of(*np.array(documents).T)
    assert pairs == (counts[True, True], counts[False, True], counts[True, False], counts[False, False])
    assert pairs.f1 == pytest.approx(f1_score(*zip(*listed, strict=True), zero_division=0))
    assert pairs.mcc == pytest.approx(matthews_corrcoef(*zip(*listed, strict=True)))


def test_a_million_documents_do_not_overflow():
    labels = np.arange(1_000_000) % 4
    assert Pairs.of(labels, labels).mcc == pytest.approx(1)
    assert Pairs.of(labels // 2, labels).mcc == pytest.approx(3**-0.5, abs=1e-5)


@seeded
@given(st.lists(st.lists(st.booleans(), min_size=12, max_size=12), min_size=1, max_size=5), st.integers(1, 12))
def test_ranking_scores_agree_with_a_count_down_the_list(rankings, k):
    def gain(ranking):
        return sum(1 / math.log2(rank + 1) for rank, right in enumerate(ranking[:k], 1) if right)

    scores = ranking_scores(np.array(rankings)[:, :k], np.sum(rankings, axis=1))
    for query, ranking in enumerate(rankings):
        precisions = [ranking[:depth].count(True) / depth for depth in range(1, k + 1)]
        assert scores["precision"][query] == pytest.approx(precisions[-1])
        assert scores["ap"][query] == pytest.approx(sum(precisions) / k)
        assert scores["ndcg"][query] == pytest.approx(gain(ranking) / (gain(sorted(ranking, reverse=True)) or 1))


def test_the_table_counts_each_document_once():
    assert contingency(np.array([0, 0, 1, 0]), np.array([2, 0, 1, 2])).tolist() == [[1, 0, 2], [0, 1, 0]]


def test_an_interval_is_students_and_one_value_has_none():
    assert estimate([0.4, 0.5, 0.6]).model_dump() == {"mean": 0.5, "low": 0.2516, "high": 0.7484}
    assert estimate([0.4]).low is None
