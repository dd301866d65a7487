import pytest


@pytest.fixture
def column(read):
    def column(name, cells, **options):
        return read(f"text;{name}\n" + "".join(f"t{n};{cell}\n" for n, cell in enumerate(cells)), **options).column(
            name
        )

    return column


@pytest.mark.parametrize(
    "written",
    [
        "2026-03-22 21:05",
        "2026/03/22 21:05:00",
        "22.03.2026 21:05",
        "22.03.26, 21:05",
        "22-03-2026 23:05 +0200",
        "3/22/2026 9:05 PM",
        "22/Mar/26 9:05 pm",
        "22/мар/26 21:05",
        "March 22nd, 2026 at 9:05 p.m.",
        "Sun, 22 Mar 2026 21:05:00 GMT",
        "Sun Mar 22 21:05:00 +0000 2026",
        "23 марта 2026 г., 0:05 МСК",
        "2026 m. kovo 22 d. 21:05",
        "2026-03-22 21:05:00 UTC",
        "2026-03-22 22:05:00 (Europe/Berlin)",
        "2026-03-23 00:05 GMT+3",
        "1774213500",
        "1774213500000",
        "46103,878472222",
        "20260322210500",
    ],
)
def test_a_time_is_the_same_in_any_spelling(column, written):
    assert column("date", [written]) == ["2026-03-22T21:05:00Z"]


@pytest.mark.parametrize(("last", "first"), [("13/02/2026", "2026-02-01"), ("02/13/2026", "2026-01-02")])
def test_the_last_row_settles_the_order_of_the_whole_column(column, last, first):
    assert column("date", ["01/02/2026"] * 2_500 + [last])[0] == first


def test_an_unsettled_order_names_the_flag(read, refusal):
    content = "text,date\na,01/02/2026\n"
    assert "'01/02/2026', could be day-first or month-first. Pass --date-order" in refusal(content)
    assert read(content, date_order="month-first").column("date") == ["2026-01-02"]


def test_a_column_in_both_orders_is_refused(refusal):
    assert "both day-first ('13/02/2026') and month-first" in refusal("text,date\na,13/02/2026\nb,02/13/2026\n")


def test_another_column_may_settle_the_order(read):
    found = read("text,created,closed\na,01/02/2026,01/20/2026\n").documents[0]
    assert (found.date, found.metadata) == ("2026-01-02", {"closed": "2026-01-20"})


def test_a_zone_in_the_header_outranks_the_option(read):
    found = read("text,Created (UTC),due\na,2026-03-01 09:00,2026-03-01 09:00\n", timezone="Europe/Vilnius")
    assert (found.column("date"), found.column("due")) == (["2026-03-01T09:00:00Z"], ["2026-03-01T07:00:00Z"])


def test_a_placeholder_is_no_date(column):
    assert column("date", ["2026-03-01", "-", "NULL", "0000-00-00 00:00:00"]) == ["2026-03-01", None, None, None]


@pytest.mark.parametrize(
    "cells",
    [
        ["1234.5", "-7.25"],
        ["1234,50", "−7,25"],
        ["1,234.50", "(7.25)"],
        ["1.234,5", "7,25-"],
        ["1\xa0234,50 €", "-7,25 €"],
        ["$1,234.50", "-$7.25"],
        ["1.2345E+03", "-７.２５"],
    ],
)
def test_a_number_is_the_same_in_any_spelling(column, cells):
    assert column("price", cells) == [1234.5, -7.25]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("code", ["12", "34", "0042"]),
        ("code", ["12", "34", "12345678901234567890"]),
        ("code", ["12", "A1", "B2"]),
        ("code", ["12E10", "34E11"]),
        ("contact", ["+37060012345"]),
        ("app", ["1.9", "1.10"]),
        ("app", ["1.2.10", "2.1.11"]),
        ("version", ["1.10", "1.20"]),
        ("price", ["$5", "5 €"]),
    ],
)
def test_codes_stay_as_typed(column, name, cells):
    assert column(name, cells) == cells


def test_an_unsettled_decimal_mark_keeps_the_text_and_names_the_flag(read):
    content = "text;price\na;1,234\n"
    assert read(content).column("price") == ["1,234"]
    assert "--decimal-mark" in read(content).report
    assert read(content, decimal_mark="comma").column("price") == [1.234]


def test_truth_values_and_serial_dates_are_typed(column):
    assert column("urgent", ["TRUE", "false"]) == [True, False]
    assert column("due_date", ["46095"]) == ["2026-03-14"]


def test_whole_ids_lose_the_point_that_pandas_gives_them(column):
    assert column("id", ["1.0", "2.0"]) == ["1", "2"]
    assert column("id", ["1.0", "1.1"]) == ["1.0", "1.1"]
