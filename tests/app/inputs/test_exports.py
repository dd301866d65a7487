import pytest

from nearkin.samples import sample_files


def test_jira_keeps_repeated_columns_as_lists(read, exports):
    found = read(exports / "jira.csv")
    assert found.column("id") == ["IT-101", "IT-102", "IT-103"]
    assert found.documents[0].title == "VPN drops every ten minutes"
    assert found.documents[0].text.splitlines()[1] == "{code}error 809{code}"
    assert found.documents[1].text is None
    assert found.column("labels") == [["vpn", "remote"], ["printer"], None]
    assert len(found.documents[0].metadata["comment"]) == 2
    assert found.documents[2].date == "2025-10-01T00:05:00Z"


def test_a_jira_answer_is_the_last_comment_without_its_date_and_author(read, exports):
    found = read(exports / "jira.csv", answer_field="Comment")
    assert found.column("answer") == [
        "Turn off power saving on the adapter.",
        None,
        "Added you to the group; restart Outlook.",
    ]
    assert len(found.documents[0].metadata["comment"]) == 2


def test_freshdesk_is_titled_by_subject_and_keeps_its_markup(read, exports):
    found = read(exports / "freshdesk.csv")
    assert found.column("title") == ["Refund not received", "Wrong size delivered", "Login fails if a < b & c > d"]
    assert found.documents[1].text == "<div>I ordered <b>M</b> &amp; got XL.</div><div>Please swap it.</div>"
    assert found.documents[0].metadata == {"full_name": "Customer A", "status": "Open", "title": "Buyer"}


def test_russian_excel_keeps_ids_as_typed_and_reads_the_day_first(read, exports):
    found = read(exports / "excel-russian.csv")
    assert found.column("id") == ["2026030210000017", "2026031310000018", "0042"]
    assert found.column("answer") == ["Сбросьте пароль по ссылке из письма.", "Расписание появится в пятницу.", None]
    assert found.documents[0].date == "2026-03-02T09:15:00Z"


def test_lithuanian_excel_reads_the_same_from_its_code_page_and_from_utf16(read, exports):
    found = read(exports / "excel-lithuanian.csv")
    assert found.column("date") == ["2026-03-02", "2026-03-13", "2026-03-31"]
    assert found.documents[1].title == "Sąskaita išrašyta du kartus"
    assert read(exports / "excel-unicode.txt").documents == found.documents


def test_zammad_has_whole_ids_and_the_time_zone_of_its_footer(read, exports):
    found = read(exports / "zammad.xlsx")
    assert found.column("id") == ["31001", "31002", "31003"]
    assert found.column("date") == ["2026-01-12T06:30:00Z", "2026-02-03T13:00:00Z", "2026-03-09T09:45:00Z"]


def test_lenta_has_addresses_for_ids(read, exports):
    found = read(exports / "lenta.csv.bz2")
    assert found.documents[0].metadata == {"tags": "Общество", "topic": "Россия"}
    assert found.documents[2][:5] == (
        "https://example.org/news/1914/09/16/c/",
        "Архивная заметка",
        None,
        None,
        "1914-09-16",
    )


def test_a_mailbox_gives_a_ticket_for_each_thread(read, exports):
    found = read(exports / "helpdesk.mbox")
    assert found.column("title") == ["Cannot upload my thesis", "Общежитие"]
    assert found.column("answer") == ["Export it as PDF/A, under 50 MB.", None]
    assert found.documents[1].text == "Когда начнётся заселение?"


@pytest.mark.parametrize(
    ("name", "documents"),
    [
        ("jira-spanish.csv", [("HD-1", "La impresora se atasca", None, None, "2026-08-04T23:30:00Z"),
                              ("HD-2", "No puedo entrar", None, None, "2026-12-15T09:05:00Z")]),
        ("jira.xml", [("HD-1", "Printer jams", "Tray two jams.", None, None)]),
        ("feed.xml", [("1", "Bridge closes", "Repairs start in June.", None, "2026-02-02T10:00:00Z")]),
        ("bugzilla.csv", [("15", "Cart empties itself", None, None, None), ("16", "Search is slow", None, None, None)]),
        ("zayavki.csv", [("1", None, "Треснуло стекло витрины", None, "2026-02-02"),
                         ("2", None, "Холодильник не держит температуру", None, "2026-02-03")]),
        ("glpi.csv", [("52267", "Printer jams", "Tray two jams.", None, "2026-08-22T11:49:00Z"),
                      ("52268", "VPN drops", "It drops hourly.", None, "2026-08-23T09:10:00Z")]),
        ("mailman.txt", [("1@example.com", "[Help] Printer jams", "Tray two jams.", None, "2026-02-02T11:00:00Z"),
                         ("2@example.com", "[Help] VPN drops", "It drops hourly.", None, "2026-02-02T12:00:00Z"),
                         ("3@example.com", "[Help] Disk full", "No space is left.", None, "2026-02-02T13:00:00Z")]),
        ("telegram.json", [("1", None, "Завтра ожидается снег.", None, "2026-02-02T10:00:00Z"),
                           ("2", None, "Мост закрыт на ремонт\n\nОб этом сообщила мэрия утром.", None,
                            "2026-02-02T11:00:00Z"),
                           ("3", None, "Открылся новый каток", None, "2026-02-02T12:00:00Z")]),
        ("discourse.json", [("7", "A question",
                             "The warehouse scanner misreads every label that we print since the update.",
                             "Clean the lens and raise the print density.", "2026-02-02T10:00:00Z")]),
    ],
)  # fmt: skip
def test_an_export_is_read_with_or_without_its_name(read, exports, name, documents):
    assert [document[:5] for document in read(exports / name).documents] == documents
    assert [document[:5] for document in read((exports / name).read_bytes(), "body").documents] == documents


def test_the_demo_samples_import_whole(read, tmp_path):
    files = sample_files(tmp_path / "samples")
    assert sorted(read(files["tickets"]).column("language")) == ["en"] * 68 + ["lt"] * 50 + ["ru"] * 50
    titles = read(files["news"]).column("title")
    assert len(titles) == 300
    assert all(10 < len(title) <= 90 for title in titles)
