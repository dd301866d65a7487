import operator
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin.documents.fields import fields_of
from nearkin.documents.filters import conditions
from nearkin.errors import UsageError

UTC, VILNIUS = ZoneInfo("UTC"), ZoneInfo("Europe/Vilnius")


def passes(given, *, answer=None, date=None, zone=UTC, **metadata):
    """Applies the conditions as `Condition` defines them."""
    fields = fields_of(answer, date, metadata, zone)

    def holds(condition, value):
        within = not isinstance(value, str) and any(low <= value <= high for low, high in condition.ranges)
        return condition.any_value or value in condition.words or within

    return all(
        any(holds(condition, value) for value in fields.get(condition.field, ())) != condition.negated
        for condition in conditions(given, {"x", "y", "due_date", *metadata}, zone)
    )


@pytest.mark.parametrize(
    ("test", "allowed", "refused"),
    [
        ("a", ["a", ["b", "a"]], ["A", "ab", None, [], ["b"]]),
        (["a", "b"], ["a", "b"], ["c", None]),
        ([], [], ["a", None]),
        ({"not": "a"}, ["b", None, []], ["a", ["a", "b"]]),
        ({"not": ["a", 1]}, ["b", 2], ["a", "1"]),
        ({"exists": True}, ["a", 0, False, [0], {"k": 1}], [None, "", " ", [], [None], {}]),
        ({"exists": False}, [None, ""], ["a", 0]),
        (42, [42, 42.0, "42", "42.0"], ["042", 43, "42 "]),
        ("42", [42, "42"], ["042"]),
        ("007", ["007"], [7, "7"]),
        (1.5, [1.5, "1.5", "1.50"], [1]),
        ("1.1", ["1.1", 1.1], ["1.10"]),
        (1e-7, [1e-7], [0]),
        (2**60 + 1, [2**60 + 1, str(2**60 + 1)], [2**60]),
        (True, [True, "true", "TRUE"], [False, 1]),
        (1, [1], [True]),
        ({"gt": 1, "lte": "10"}, [2, "10", [0, 5]], [1, 11, "a", None, [0, 11], True]),
        ({"gte": 5, "lt": 5}, [], [5]),
        ({"gte": 5}, [5, 10**12 + 7, 2**60], [4, "2026-03-01", "2026-03-01T09:30:00Z"]),
        ({"lt": "2026-03-02"}, ["2026-03-01", "2026-03-01T23:59:59Z"], ["2026-03-02", 5, "soon"]),
        ("long " * 40, ["long " * 40], ["long " * 41]),
    ],
)
def test_a_metadata_filter(test, allowed, refused):
    assert [value for value in allowed + refused if passes({"x": test}, x=value)] == allowed


@pytest.mark.parametrize(
    ("test", "allowed", "refused"),
    [
        ({"lte": "2026-03-01"}, ["2026-03-01T21:59:59.999999Z", "2026-03-01"], ["2026-03-01T22:00:00Z", "2026-03-02"]),
        ({"gt": "2026-03-01"}, ["2026-03-01T22:00:00Z", "2026-03-02"], ["2026-03-01T21:59:59Z", "2026-03-01"]),
        ({"lt": "2026-03-01"}, ["2026-02-28"], ["2026-03-01", "2026-02-28T22:00:00Z", None]),
        ("2026-03-01", ["2026-03-01", "2026-02-28T22:00:00Z"], ["2026-02-28", "2026-03-01T22:00:00Z"]),
        (
            {"gte": "2026-03-01T10:00", "lt": "2026-03-01T11:00"},
            ["2026-03-01", "2026-03-01T08:00:00Z"],
            ["2026-03-01T09:00:00Z"],
        ),
        ({"gte": "0001-01-01", "lte": "9999-12-31"}, ["1900-01-01", "2026-03-01T08:00:00Z"], [None]),
    ],
)
def test_a_bare_date_is_its_whole_day_in_the_collections_zone(test, allowed, refused):
    assert [date for date in allowed + refused if passes({"date": test}, date=date, zone=VILNIUS)] == allowed


def test_keys_are_folded_and_all_must_hold():
    assert passes({"Due Date": "a", "X": 1, "answer": {"exists": True}}, due_date="a", x=1, answer="yes")
    assert not passes({"Due Date": "a", "X": 2}, due_date="a", x=1)


def test_a_prefix_reaches_a_namesake_of_a_built_in_key():
    assert passes({"metadata.cluster": "east"}, cluster="east")


def test_a_key_that_no_document_has_held_names_the_known_ones_except_under_exists():
    with pytest.raises(UsageError, match=r"'queu'.*answer, cluster, date, due_date, language, x, y"):
        passes({"queu": "a"})
    assert passes({"queu": {"exists": False}}) and not passes({"queu": {"exists": True}})


@pytest.mark.parametrize(
    "given",
    [
        {"x": None},
        {"x": {}},
        {"x": {"like": "a"}},
        {"x": [["a"]]},
        {"x": {"not": {"gt": 1}}},
        {"x": {"exists": "yes"}},
        {"x": {"gt": "soon"}},
        {"x": {"gt": 10**400}},
        {"x": {"gt": 1, "lt": "2026-01-01"}},
        {"x": float("nan")},
        {"x": list(range(10_001))},
        {"date": "yesterday"},
        {"date": {"gte": 5}},
        {"cluster": "vpn"},
        {f"k{number}": {"exists": True} for number in range(65)},
    ],
)
def test_a_malformed_filter_is_refused(given):
    with pytest.raises(UsageError, match=r"^filter"):
        passes(given)


OPERATORS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


@settings(derandomize=True)
@given(
    st.integers(-(10**15), 10**15), st.integers(-3, 3), st.sampled_from(list(OPERATORS)), st.sampled_from([int, str])
)
def test_a_number_compares_the_same_however_it_was_spelled(value, offset, name, spell):
    assert passes({"x": {name: value + offset}}, x=spell(value)) == OPERATORS[name](value, value + offset)


def test_a_cell_of_tags_matches_each_tag_and_itself():
    cell = "hardware, urgent"
    assert [passes({"tags": wanted}, tags=cell) for wanted in ("urgent", cell, "hard")] == [True, True, False]
