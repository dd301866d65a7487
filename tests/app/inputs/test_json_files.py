import json

import pytest

RECORDS = [{"id": 1, "subject": "Принтер", "body": "a 😀"}, {"id": 2, "subject": "VPN", "body": "b"}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        "\n" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("\n", "\r"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.replace("subject", "Subject", 1),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        "".join(json.dumps(record, indent=2) for record in RECORDS),
        "".join(json.dumps([record]) for record in RECORDS),
        json.dumps({"tickets": RECORDS}),
        json.dumps({"message": "ok", "groups": [{"description": "x"}], "data": {"tickets": RECORDS}}, indent=1),
        json.dumps({"open": RECORDS[:1], "closed": RECORDS[1:]}),
        "\n".join(json.dumps({"tickets": [record], "next_page": None}) for record in RECORDS),
        json.dumps({"hits": {"hits": [{"_source": record} for record in RECORDS]}}),
        json.dumps({key: {"0": RECORDS[0][key], "1": RECORDS[1][key]} for key in RECORDS[0]}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
        json.dumps({r["id"]: {"subject": r["subject"], "body": r["body"]} for r in RECORDS}),
    ],
    ids=lambda _: "",
)
@pytest.mark.parametrize("name", ["file.json", "file"])
def test_records_are_found_in_any_shape(read, content, name):
    assert read(content, name).documents == [
        ("1", "Принтер", "a 😀", None, None, {}),
        ("2", "VPN", "b", None, None, {}),
    ]


def test_jiras_api_gives_keys_and_plain_words(read):
    def rich(text):
        return {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": text}]}] * 2}

    fields = {
        "summary": "VPN",
        "description": rich("drops"),
        "created": "2026-03-01T09:30:00.000+0200",
        "status": {"name": "Done"},
        "comment": {"comments": [{"body": "Which client?"}, {"body": "Update it."}]},
    }
    content = json.dumps({"issues": [{"id": "10001", "key": "IT-1", "fields": fields}]})
    (document,) = read(content, answer_field="comment.comments.body").documents
    assert document[:5] == ("IT-1", "VPN", "drops\ndrops", "Update it.", "2026-03-01T07:30:00Z")
    assert document.metadata["status.name"] == "Done"


def test_githubs_api_gives_issue_numbers_and_lists_of_labels(read):
    issue = {"id": 99, "number": 7, "html_url": "u", "title": "a", "body": None, "milestone": {"title": "v1"}}
    issue["labels"] = [{"name": "bug", "color": None}, {"name": "ui", "color": "f00"}]
    (document,) = read(json.dumps([issue])).documents
    assert document[:3] == ("7", "a", None)
    assert document.metadata == {
        "html_url": "u",
        "id": 99,
        "labels.color": [None, "f00"],
        "labels.name": ["bug", "ui"],
        "milestone.title": "v1",
    }


def test_one_ticket_with_its_comments_is_one_document(read):
    content = json.dumps({"id": 1, "subject": "a", "comments": [{"id": 5, "body": "b"}, {"id": 6, "body": "c"}]})
    assert read(content).column("id") == ["1"]


def test_a_key_that_first_comes_late_is_still_recognised(read):
    content = "".join(f'{{"text": "t{n}"}}\n' for n in range(2_500)) + '{"text": "x", "reply": "y"}\n'
    assert read(content).documents[-1].answer == "y"


@pytest.mark.parametrize("shape", ["{}", "[{}]"])
def test_long_numbers_keep_their_digits(read, shape):
    content = shape.format(
        '{"id": 123456789012345678901234, "text": "a", "metadata": {"n": [123456789012345678901235]}}'
    )
    (document,) = read(content).documents
    assert (document.id, document.metadata) == ("123456789012345678901234", {"n": ["123456789012345678901235"]})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "b",}', "not valid JSON"),
        (b'{"text": "b", "n": NaN}', "NaN"),
        (b'{"text": "b \\ud83d c"}', "surrogate"),
        (b'{"text": "b \xff"}', "not UTF-8"),
        (b"7", "not a JSON object"),
        (b'{"text": "b", "id": [1, 2]}', "several ids"),
        (b'{"text": "b", "date": "soon"}', "not a date"),
        (b'{"text": "b", "metadata": 3}', "must be an object"),
        (b'{"text": "b", "n": ' + b"[" * 500 + b"]" * 500 + b"}", "nested"),
        (b'{"text": "b", "n": ' + b"[" * 5_000 + b"]" * 5_000 + b"}", ""),
    ],
    ids=lambda _: "",
)
def test_a_bad_record_is_named_with_its_cause(read, refusal, line, cause):
    records = [b'{"text": "a", "metadata": {}}', line, b'{"text": "c"}']
    message = refusal(b"\n".join(records), "file.jsonl")
    assert "file.jsonl, line 2: " in message
    assert cause in message
    assert read(b"\n".join(records), "file.jsonl", skip_bad_rows=True).column("text") == ["a", "c"]
    assert cause in refusal(b"[" + b",".join(records) + b"]", "file.json")


@pytest.mark.parametrize(
    ("content", "place"), [(LINES, "line 2"), (json.dumps(RECORDS), "item 2"), (json.dumps({"a": RECORDS}), "item 2")]
)
def test_truncated_json_is_refused(read, refusal, content, place):
    message = refusal(content[:-12])
    assert place in message
    assert "truncated" in message
    assert read(content[:-12], skip_bad_rows=True).column("id") == ["1"]


def test_surrogate_pairs_across_read_buffers_are_whole(read):
    texts = ["😀" * 20_000, "a 😀, \\ud83d " * 20_000]
    assert read(json.dumps([{"text": text} for text in texts])).column("text") == texts
