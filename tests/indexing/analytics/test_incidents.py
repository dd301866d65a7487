import random

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from nearkin_engine.analytics.growth import Documents, Growth, grown
from nearkin_engine.analytics.incidents import find_incidents
from nearkin_engine.analytics.surprise import DAY, HOUR, surprise
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.search.subset import Subset
from tests.harness.events import text_on
from tests.indexing.corpora import numbered

END = 28 * DAY


def office_hours(count, seed=0):
    """Times in four weeks with quiet nights and weekends. The last day is a working day."""
    rng, hours = np.random.default_rng(seed), np.arange(28 * 24)
    rates = np.where((hours % 24 >= 8) & (hours % 24 < 18), 1, 0.05) * np.where(hours // 24 % 7 < 2, 0.1, 1)
    return (rng.choice(hours, count, p=rates / rates.sum()) + rng.random(count)) * HOUR


def usual(count, seed=0):
    return [(n % 25, time) for n, time in enumerate(office_hours(count, seed))]


def burst(subject, count, start, hours=2):
    return [(subject, time) for time in np.linspace(start, start + hours * HOUR, count)]


def incidents_in(documents, at=END):
    """Each incident's subjects and expected size. A subject with a space in it is a text that never varies."""
    rng, searcher = random.Random(0), Searcher(None)
    documents = sorted((each for each in documents if each[1] <= at), key=lambda each: each[1])
    searcher.apply(numbered(each if " " in str(each) else text_on(each, rng) for each, _ in documents))
    subset = Subset.of(searcher.snapshot)
    found = find_incidents(subset, np.array([time for _, time in documents])[subset.changes - 1], at)
    return [([documents[change - 1][0] for change in subset.changes[each.members]], each.expected) for each in found]


@pytest.mark.parametrize("subject", ["new", 3, "disk full on server"])
@pytest.mark.parametrize("hour", [2, 11])
@pytest.mark.parametrize("volume", [120, 2000])
def test_a_burst_is_found_by_night_or_day_on_a_desk_of_any_size(subject, hour, volume):
    ((members, expected),) = incidents_in(usual(volume) + burst(subject, 15, END - DAY + hour * HOUR))
    assert 14 <= members.count(subject) <= len(members) <= members.count(subject) + 2
    assert expected < 0.2 if subject != 3 else expected < 3


def test_a_huge_burst_and_a_small_one_beside_it_are_two_whole_incidents():
    found = incidents_in(usual(1000) + burst("huge", 600, END - 9 * HOUR, 8) + burst("small", 15, END - 3 * HOUR))
    assert [(set(members), len(members)) for members, _ in found] == [({"huge"}, 600), ({"small"}, 15)]


def test_ordinary_days_raise_no_alarm():
    documents = usual(1200)
    assert [incidents_in(documents, END - day * DAY) for day in range(14)] == [[]] * 14


def test_a_day_that_is_busy_with_everything_raises_no_alarm():
    rng = np.random.default_rng(0)
    assert incidents_in(usual(1000) + [(n % 25, END - rng.uniform(6, 16) * HOUR) for n in range(400)]) == []


@pytest.mark.parametrize("every", [1, 7])
@pytest.mark.parametrize("subject", ["backup", "nightly backup finished"])
def test_a_subject_that_keeps_a_timetable_is_an_incident_only_off_it(subject, every):
    starts = [END - day * DAY - 22 * HOUR for day in range(0, 28, every)]
    routine = usual(1000) + [each for start in starts for each in burst(subject, 12, start, 1)]
    assert incidents_in(routine) == []
    ((members, _),) = incidents_in(routine + burst(subject, 60, END - 3 * HOUR))
    assert members.count(subject) >= 60


def test_one_past_burst_does_not_excuse_the_next():
    bursts = burst("new", 15, END - 7 * DAY - 12 * HOUR) + burst("new", 15, END - 12 * HOUR)
    assert [members.count("new") for members, _ in incidents_in(usual(2000) + bursts)] == [15]


def test_surprise_is_half_of_the_g_statistic_of_a_rise():
    statistic = chi2_contingency([[12, 28], [50, 4950]], correction=False, lambda_="log-likelihood").statistic
    assert surprise(12, 40, 50, 5000) == pytest.approx(statistic / 2)
    assert surprise(0, 400, 500, 5000) == 0


def clustered(sizes, start=np.nan, end=np.nan):
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    return Documents(clusters, np.random.default_rng(0).permutation(np.linspace(start, end, len(clusters))))


def test_a_rise_within_chance_is_no_growth_unless_it_holds_an_incident():
    before = clustered([500, 500, 5000])
    assert grown(clustered([570, 430, 5000]), before) == []
    assert grown(clustered([570, 430, 5000]), before, {0, 1}) == [Growth(0, 570, 500)]
    assert grown(clustered([650, 350, 5000]), before) == [Growth(0, 650, 500)]


def test_a_cluster_that_is_busy_every_week_on_this_day_has_not_grown():
    days = [clustered([40 if day % 7 == 0 else 2, 50], day * DAY, (day + 0.9) * DAY) for day in range(29)]
    before = Documents(
        np.concatenate([day.clusters for day in days[:-1]]), np.concatenate([day.times for day in days[:-1]])
    )
    assert grown(days[-1], before) == []
    assert [each.id for each in grown(Documents(days[-1].clusters, days[-1].times + DAY), before)] == [0]
