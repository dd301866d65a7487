import io
import json
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

HEADER = ["id", "text", "date", "price", "urgent", "due"]
ROWS = [
    [1, "a", datetime(2026, 3, 1, 9, 30), 1234.5, True, date(2026, 3, 14)],
    [2, "b", datetime(2026, 3, 22), 12.0, False, None],
]


def workbook(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def parquet(table):
    out = io.BytesIO()
    pyarrow.parquet.write_table(table, out)
    return out.getvalue()


RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
FORMS = {
    "csv": "id;text;date;price;urgent;due\n"
    "1;a;01.03.2026 9:30;1 234,50;TRUE;14.03.2026\n2;b;22.03.2026 0:00;12;FALSE;\n",
    "json": json.dumps(RECORDS, default=str),
    "xlsx": workbook({"Sheet": [["Report"], [], HEADER, *ROWS, ["Total", None, None, 1246.5]]}),
    "parquet": parquet(pyarrow.Table.from_pylist(RECORDS)),
}


@pytest.mark.parametrize("form", FORMS)
def test_numbers_and_dates_are_the_same_in_every_form(read, form):
    assert json.dumps(read(FORMS[form], f"file.{form}").documents) == json.dumps(
        [
            ["1", None, "a", None, "2026-03-01T09:30:00Z", {"due": "2026-03-14", "price": 1234.5, "urgent": True}],
            ["2", None, "b", None, "2026-03-22T00:00:00Z", {"price": 12, "urgent": False}],
        ]
    )


@pytest.mark.parametrize("form", ["xlsx", "parquet"])
def test_a_truncated_binary_file_is_refused(refusal, form):
    assert "damaged or truncated" in refusal(FORMS[form][:-40], f"file.{form}")


def test_every_sheet_of_documents_is_read_and_the_others_are_named(read, refusal):
    content = workbook(
        {"Notes": [["Summary"], ["all fine"]], "May": [HEADER, ROWS[0]], "Empty": [], "June": [HEADER, ROWS[1]]}
    )
    found = read(content)
    assert found.column("id") == ["1", "2"]
    assert "Sheets not read: 'Notes', 'Empty'" in found.report
    assert read(content, sheet="june").column("id") == ["2"]
    assert "Its sheets are 'Notes', 'May'" in refusal(content, sheet="July")


def test_a_number_shown_with_leading_zeros_keeps_them(read):
    def pad(book):
        book["S"]["C4"].number_format = "0000"

    content = workbook({"S": [[], [], [None, None, "id", "text"], [None, None, 42, 404]]}, pad)
    assert read(content).documents[0][:3] == ("0042", None, "404")


def test_a_bad_row_has_its_number_in_the_sheet(refusal):
    assert "row 5: 'soon'" in refusal(workbook({"S": [[], [], HEADER, ROWS[0], [2, "b", "soon"]]}))


def test_parquet_types_become_json_values(read):
    table = pyarrow.table(
        {
            "text": pyarrow.array(["a"]).dictionary_encode(),
            "date": pyarrow.array([1_774_213_500_000_000_001], pyarrow.timestamp("ns", "Europe/Vilnius")),
            "price": [Decimal("1.50")],
            "gap": [float("nan")],
            "user": [{"tags": ["x"]}],
            "metadata": [{"queue": "q", "absent": None}],
            "__index_level_0__": [5],
        }
    )
    assert read(parquet(table)).documents[0][4:] == (
        "2026-03-22T21:05:00Z",
        {"price": 1.5, "queue": "q", "user.tags": ["x"]},
    )
