import pytest

from nearkin.report import findings, summary
from nearkin_engine.evaluation.results import Estimate, Evaluation, RankingScores, Trial, Tuning


def around(mean, margin=0.02):
    return Estimate(mean=mean, low=mean - margin, high=mean + margin)


def evaluation(ours, theirs, label_field="metadata.queue"):
    rows = [
        RankingScores(method=method, precision=around(score), ap=around(score), ndcg=around(score))
        for method, score in (("nearkin", ours), ("tfidf", theirs))
    ]
    return Evaluation.model_construct(ranking=rows, k=10, queries=200, label_field=label_field)


def tuning(gain):
    winner = Trial(settings={"epochs": 20}, scores={"ndcg": 0.5 + gain})
    return Tuning.model_construct(winner=winner, gain=around(gain), options={"epochs": 20}, metric="ndcg", k=10)


@pytest.mark.parametrize(("theirs", "verdict"), [(0.5, "clearly better"), (0.7, "no clear"), (0.9, "clearly worse")])
def test_search_is_called_better_only_when_it_is(theirs, verdict):
    text = summary.quality(evaluation(0.72, theirs))
    assert "7.2 of the first 10 results had the same queue" in text and verdict in text


def test_a_query_with_one_right_answer_is_counted_as_found_or_not():
    assert "first 10 results 85% of the time" in summary.quality(evaluation(0.085, 0.05, None))


@pytest.mark.parametrize(("gain", "command"), [(0.05, "nearkin index -c desk --epochs 20"), (0.01, ""), (-0.05, "")])
def test_other_settings_are_advised_only_for_a_clear_gain(gain, command):
    assert next(summary.advice("desk", True, "Too few documents.", tuning(gain)))[1] == command
    assert findings.verdict(tuning(gain)).startswith("The winner") == bool(command)
