import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ROWS = [
    ["Номер", "Тема", "Описание", "Дата"],
    ["007", "Не печатает принтер", 'Пишет "замятие"; бумаги нет,\nкрышка закрыта', "2026-03-01"],
    ["008", "Забыл пароль", "Не могу войти в почту после отпуска", "2026-03-22"],
]


def written(rows=ROWS, **style):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | style).writerows(rows)
    return out.getvalue()


CLEAN = written()


@pytest.mark.parametrize(
    "content",
    [
        *(written(delimiter=mark) for mark in ";\t|"),
        written(quoting=csv.QUOTE_ALL),
        written(quoting=csv.QUOTE_ALL, doublequote=False, escapechar="\\"),
        written(quoting=csv.QUOTE_ALL).replace('","', '", "'),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r")),
        *(CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1251", "cp866", "koi8-r")),
        "sep=;\n" + written(delimiter=";"),
        "Обращения, март\n\nВыгрузил:,оператор\n" + CLEAN,
        CLEAN.rstrip(),
        CLEAN + "\n,,,\n  \n",
        CLEAN + "Итого: 2,,,\n",
        CLEAN + "(2 rows)\n",
        CLEAN + CLEAN,
        written([[*row, ""] for row in ROWS]),
        written([[f" {name.upper()} " for name in ROWS[0]], *ROWS[1:]]),
        written([row[::-1] for row in ROWS]),
    ],
    ids=lambda _: "",
)
def test_a_table_saved_in_another_way_gives_the_same_documents(read, content):
    assert [[d.id, d.title, d.text, d.date] for d in read(content).documents] == ROWS[1:]


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("ab ,;|\t\n\"'\\ж").map(lambda text: f"{text}я".strip()), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(read, texts, mark):
    content = written([["id", "text"], *enumerate(texts)], delimiter=mark)
    assert read(content, encoding="utf-8").column("text") == texts


def test_a_cell_of_a_megabyte_is_kept_whole(read):
    text = 'word, "word"\n' * 80_000 + "end"
    assert read(written([["id", "text"], [1, text], [2, "b"]])).column("text") == [text, "b"]


def test_the_encoding_is_found_however_late_the_first_such_letter_comes(read):
    content = (
        "id,text\n" + "".join(f"{n},{'plain ' * 50}\n" for n in range(2_000)) + "x,Не могу войти в личный кабинет\n"
    )
    assert read(content.encode("cp1251")).documents[-1].text == "Не могу войти в личный кабинет"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Сбой", name) for name in ("cp1251", "cp866", "mac-cyrillic")),
        ("сбой", "cp1251"),
        ("Βλάβη", "cp1253"),
        *(("Ο εκτυπωτής δεν λειτουργεί", name) for name in ("cp1253", "cp737", "cp869", "mac-greek")),
    ],
)
def test_a_short_file_is_read_in_its_code_page_and_a_doubt_is_stated(read, text, encoding):
    found = read(f"id,text\n1,{text}\n".encode(encoding))
    assert found.column("text") == [text]
    assert (f"read '{text}'; if that is wrong, name the encoding with --encoding" in found.report) == (len(text) < 9)


def test_a_stray_byte_in_utf8_is_refused_and_never_garbles_the_file(read, refusal):
    content = CLEAN.encode().replace("отпуска".encode(), b"\xff")
    assert "--encoding utf-8" in refusal(content)
    assert "line 4: it has bytes that are not utf-8" in refusal(content, encoding="utf-8")
    assert read(content, encoding="utf-8", skip_bad_rows=True).column("id") == ["007"]


def test_commas_in_a_list_of_one_column_are_text(read):
    assert read('text\nVPN drops, again\n"Save" fails\n').column("text") == ["VPN drops, again", '"Save" fails']


def test_quotes_in_unquoted_tsv_are_text(read):
    content = 'id\ttext\n1\t"Save" fails\n2\t"never closed\n3\ta 24" screen\n'
    assert read(content).column("text") == ['"Save" fails', '"never closed', 'a 24" screen']


def test_export_details_above_a_table_are_not_its_header(read):
    assert read("Title:,March export\nsubject,body\na,b\n").documents[0][1:3] == ("a", "b")


def test_a_first_row_of_values_is_not_taken_for_a_header(refusal):
    assert "has no header" in refusal("1,printer is broken,Question\n2,VPN drops,Problem\n")


def test_a_footers_time_zone_applies_whatever_stands_beside_it(read):
    content = "id,text,date\n1,a,2026-03-01 09:00\nTimezone: Europe/Vilnius,,page 1\n"
    assert read(content).column("date") == ["2026-03-01T07:00:00Z"]


def test_a_column_with_no_name_is_kept(read):
    assert read("id,text,\n1,a,note\n2,b\n").column("column_3") == ["note", None]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2,b\n", "it has 2 cells where the header has 3"),
        ("2,b,c,2026-01-01\n", "it has 4 cells where the header has 3"),
        ('2,"open,2026-01-01\n', "a quote is never closed"),
        ("2,b,2026-02-30\n", "'2026-02-30' in 'date' is not a date"),
        ("2.02603E+15,b,\n", "a spreadsheet has rounded the id"),
    ],
)
def test_a_bad_row_stops_the_import_or_is_listed(read, refusal, row, cause):
    content = f'id,text,date\n1,"two\nlines",\n{row}3,c,\n'
    assert f"file.csv, line 4: {cause}" in refusal(content)
    rest = read(content, skip_bad_rows=True)
    assert rest.column("id") == ["1", "3"]
    assert f"skipped line 4: {cause}" in rest.report


@pytest.mark.parametrize("mark", ",\t")
def test_a_file_cut_inside_a_quoted_cell_is_refused(refusal, mark):
    assert "line 3: a quote is never closed" in refusal(f'id{mark}text\n1{mark}a\n2{mark}"cut\nsho')


def test_a_row_with_no_words_is_skipped_with_its_reason(read):
    assert "skipped line 3: it has no title or text" in read("id,text\n1,a\n2,\n").report
