import pytest

from nearkin.inputs.errors import InputError

PROSE = "the printer on the third floor has been printing blank pages since Monday"


@pytest.mark.parametrize(
    ("header", "row", "fields"),
    [
        ("Ticket Number;Age;Created;Queue;Subject", "2026030210000017;2 d;2026-03-02 09:15:00 (Europe/Berlin);Raw;a",
         "Ticket Number|Subject|Created"),
        ("number;short_description;description;close_notes;opened_at;sys_id", "INC1;a;b;c;2026-03-02;f3",
         "number|short_description|description|close_notes|opened_at"),
        ("Requester id;ID;SUBJECT;createdAt;Solved at", "5;1;a;2026-03-02;2026-03-03", "ID|SUBJECT|createdAt"),
        ("№ п/п;Номер заявки;Заголовок;Тема;Текст  обращения;Дата создания", "1;77;a;b;c;02.03.2026",
         "Номер заявки|Заголовок|Текст  обращения|Дата создания"),
        ("Eil. Nr.;Antraste;APRAŠYMAS;Sukūrimo data", "1;a;b;2026-03-02", "Eil. Nr.|Antraste|APRAŠYMAS|Sukūrimo data"),
        ("Issue key;Summary;Resolution", "A-1;a;Cannot Reproduce Anywhere", "Issue key|Summary"),
        ("Question;Resolution", f"a;{PROSE}", "Question|Resolution"),
        ("title;text;subject;data", "a;b;maths;blob", "title|text"),
        ("Description;Body", ";b", "Body"),
    ],
)  # fmt: skip
def test_columns_are_recognised_by_name_and_contents(read, header, row, fields):
    assert list(read(f"{header}\n{row}\n").readings[0].fields.values()) == fields.split("|")


def test_without_a_text_column_the_message_lists_the_columns_and_the_flag(read, refusal):
    content = "Gripe,Fix\nprinter is broken,turn it off and on\n"
    assert refusal(content).endswith("Name it with --text-field. Its columns are 'Gripe', 'Fix'.")
    assert read(content, text_field="gripe").column("text") == ["printer is broken"]


def test_a_refusal_carries_the_columns_with_examples(read):
    with pytest.raises(InputError) as error:
        read("Kind,Size\n" + "".join(f"k{n},\n" for n in range(5)))
    assert error.value.readings[0].columns == [
        {"name": "Kind", "examples": ["k0", "k1", "k2"]},
        {"name": "Size", "examples": []},
    ]


def test_two_equally_likely_columns_are_not_guessed_between(refusal):
    assert "'Description', 'Body' could be the text. Name one with --text-field" in refusal("Description,Body\na,b\n")


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("Kind,Who,Gripe\nQuestion,Ann Example,printer is broken\n", "printer is broken"),
        (f"Subject,Gripe\nPrinter,{PROSE}\n", PROSE),
        ("id,故障\n1,三楼的打印机从周一开始一直卡纸\n", "三楼的打印机从周一开始一直卡纸"),
        ("What went wrong with your order?\nthe box came empty\n", "the box came empty"),
    ],
)
def test_the_only_column_of_prose_is_the_text_and_the_account_says_so(read, content, text):
    found = read(content)
    assert found.column("text") == [text]
    assert "the only column of prose" in found.report


def test_prose_beside_a_title_is_not_guessed_between(read, refusal):
    content = f"Subject,Gripe,Fix\nPrinter,{PROSE},{PROSE}\n"
    assert "may be in 'Gripe', 'Fix'" in refusal(content)
    assert read(content, text_field="").column("gripe") == [PROSE]


@pytest.mark.parametrize(
    "content",
    [
        "the printer is broken\nthe VPN drops every hour\n",
        '{"error": "Could not authenticate you"}',
        "id,state\n" + "".join(f"{n},waiting for the customer\n" for n in range(9)),
    ],
)
def test_a_list_with_no_header_an_error_message_and_a_category_are_no_prose(refusal, content):
    assert "--text-field" in refusal(content)


@pytest.mark.parametrize(
    ("header", "fields"),
    [
        ("Номер инцидента;Тема сообщения;Описание поломки;Дата и время создания", "id title text date"),
        ("Incident no.;Title of the request;Customer message;Ticket opening date", "id title text date"),
        ("ID du ticket;Titre;Description détaillée;Date d'ouverture", "id title text date"),
        ("Customer ID;Job title;Text;Due date", "text"),
        ("Issue resolution;First response;Text;Date", "text date"),
        ("Problem ID;Subject;Message type;Last opened", "title"),
    ],
)
def test_a_longer_name_counts_unless_it_is_about_something_else(read, header, fields):
    found = read(f"{header}\n7;Printer jams;Tray two jams;2026-03-02\n").readings[0].fields
    names = dict(zip(("id", "title", "text", "date"), header.split(";"), strict=True))
    assert found == {field: names[field] for field in fields.split()}


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ("Zusammenfassung;Vorgangsschlüssel;Vorgangs-ID;Beschreibung;Erstellt", "04/Aug/26 23:30"),
        ("Résumé;Clé de ticket;ID de ticket;Description;Création", "04/août/26 11:30 PM"),
        ("Resumo;Chave da item;ID da item;Descrição;Criado", "04/ago/26 11:30 PM"),
        ("Resumen;Clave de actividad;ID de la incidencia;Descripción;Creada", "04/ago./26 11:30 p. m."),
        ("Podsumowanie;Klucz zgłoszenia;Id zgłoszenia;Opis;Utworzono", "04/sie/26 11:30 PM"),
        ("Souhrn;Klíč požadavku;ID požadavku;Popis;Vytvořeno", "04/srp/26 11:30 odp."),
        ("要約;課題キー;課題 ID;説明;作成日", "04/8月/26 11:30 午後"),
        ("概要;问题关键字;问题ID;描述;创建日期", "04/八月/26 11:30 下午"),
        ("요약;이슈 키;이슈 ID;설명;만듦", "2026년 8월 4일 오후 11:30"),
        ("Betreff;ID;Anfragender;Beschreibung;Erstellt am", "Di., 4. August 2026 um 23:30 Uhr"),
        ("Asunto;ID;Solicitante;Descripción;Fecha de creación", "4 de agosto de 2026, 23:30"),
    ],
)
def test_jira_and_zendesk_are_read_in_their_other_languages(read, header, date):
    assert read(f"{header}\na;HD-1;10;b;{date}\n").documents[0][:5] == ("HD-1", "a", "b", None, "2026-08-04T23:30:00Z")


@pytest.mark.parametrize(
    "content",
    [
        "number,short_description,description,close_notes,category\nINC1,null,a,null,null\n",
        '{"number": "INC1", "short_description": "null", "description": "a", "category": "null"}',
    ],
)
def test_the_word_null_is_an_empty_cell(read, content):
    assert read(content).documents == [("INC1", None, "a", None, None, {})]


def test_two_longer_names_for_the_date_stop_no_import(read):
    found = read("text,Incident date,Request date\na,2026-03-01,2026-03-02\n")
    assert (found.column("date"), "Name one with --date-field" in found.report) == ([None], True)


def test_ids_lose_their_spaces_only_if_all_are_numbers(read):
    assert read("id;text\n999;a\n1\xa0052\u202f267;b\n").column("id") == ["999", "1052267"]
    assert read("id;text\n52 267;a\n52 26;b\n").column("id") == ["52 267", "52 26"]


@pytest.mark.parametrize(
    ("content", "options", "links"),
    [
        ("id,text,Same as\n1,a,\n2,b,1.0\n3,c,\"#1, #2\"\n4,d,4\n",
         {"duplicate_field": "same as"}, [None, "1", ["1", "2"], None]),
        ("bug_id,short_desc,dup_id\n15,a,\n16,b,15\n", {}, [None, "15"]),
        ("bug_id,short_desc,dup_id\n16,b,15\n", {"duplicate_field": ""}, [None]),
        ('{"bugs": [{"id": 16, "summary": "b", "dupe_of": 15}]}', {}, ["15"]),
        (
            "Issue key,Summary,Inward issue link (Duplicate),Outward issue link (Blocks),"
            "Outward issue link (Duplicate),Outward issue link (Duplicate)\nA-1,a,A-2,A-2,,\nA-2,b,,,A-1,A-7\n",
            {},
            [None, ["A-1", "A-7"]],
        ),
    ],
)  # fmt: skip
def test_the_link_to_an_original_is_stored_as_duplicate_of(read, content, options, links):
    assert read(content, **options).column("duplicate_of") == links


def test_an_emptied_link_is_removed_and_a_mistyped_column_is_refused(staging, save, refusal):
    with staging(save("id,text,dupe_of\n2,b,\n")) as staged:
        assert "metadata.duplicate_of" in next(staged.batches())[0].columns
    assert "no column 'Same' for --duplicate-field" in refusal("id,text\n1,a\n", duplicate_field="Same")


def test_a_named_column_must_exist_unless_it_is_only_remembered(read, refusal):
    assert "no column 'Gripe' for --text-field" in refusal("body\na\n", text_field="Gripe")
    assert read("body\na\n", text_field="Gripe", remembered={"text_field"}).column("text") == ["a"]


def test_a_dropped_column_is_stored_nowhere(read):
    content = '{"text": "a", "Full Name": "x", "user": {"mail": "x"}, "metadata": {"Phone": "x", "queue": "q"}}'
    found = read(content, "a.jsonl", drop_field=("full name", "user", "phone"))
    assert found.column("metadata") == [{"queue": "q"}]


def test_a_mistyped_drop_is_refused(read, refusal):
    assert "no column 'Nmae' for --drop-field" in refusal("text,Name\na,b\n", drop_field=("Nmae",))
    assert read("text\na\n", drop_field=("Name",), remembered={"drop_field"}).column("text") == ["a"]


def test_a_file_cannot_drive_the_terminal(read, refusal):
    assert "'\\x1b[2J'" in read("text,\x1b[2J\na,b\n", encoding="utf-8").report
    assert "\x1b" not in refusal("x,\x1b[2J\na,b\n", encoding="utf-8")
