import pytest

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
    content = "Kind,Gripe\nQuestion,printer is broken\n"
    assert refusal(content).endswith("Name it with --text-field. Its columns are 'Kind', 'Gripe'.")
    assert read(content, text_field="gripe").column("text") == ["printer is broken"]


def test_two_equally_likely_columns_are_not_guessed_between(refusal):
    assert "'Description', 'Body' could be the text. Name one with --text-field" in refusal("Description,Body\na,b\n")


def test_prose_under_an_unknown_name_is_not_silently_left_unsearchable(read, refusal):
    content = f"Subject,Gripe\nPrinter,{PROSE}\n"
    assert "may be in 'Gripe'" in refusal(content)
    assert read(content, text_field="").column("gripe") == [PROSE]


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
