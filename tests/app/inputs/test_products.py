"""The JSON of help desks, forums and messengers. The layouts are documented ones, with made-up contents."""

import json
import subprocess
import sys
from contextlib import suppress
from random import Random

import pytest

from nearkin.inputs.errors import InputError

WHEN = "2026-03-02T09:00:00Z"
ZENDESK = {"id": 7, "subject": "a", "description": "b", "created_at": WHEN, "status": "open", "group_id": 3}
JIRA = {"id": "10", "key": "7", "fields": {"summary": "a", "description": "b", "created": WHEN, "resolution": None}}
JIRA["fields"] |= {"status": {"name": "Open"}}
GITHUB = {"id": 99, "number": 7, "html_url": "u", "title": "a", "body": "b", "created_at": WHEN, "labels": []}
SERVICENOW = {"sys_id": "f3", "number": "7", "short_description": "a", "description": "b", "opened_at": WHEN}
ZAMMAD = {"id": 81, "number": "7", "title": "a", "created_at": WHEN, "article_count": 1, "group": "Users"}
REPOSITORY = {"id": 5, "description": "The repository", "topics": []}


def event(kind, **detail):
    return {"type": f"zen:event-type:ticket.{kind}", "id": "e1", "subject": "zen:ticket:7", "detail": detail}


@pytest.mark.parametrize(
    ("export", "body"),
    [
        ({"tickets": [ZENDESK]}, {"ticket": ZENDESK}),
        ({"tickets": [ZENDESK]}, {"ticket": ZENDESK, "audit": {"events": [{"id": 1, "body": "x"}]}}),
        ({"tickets": [ZENDESK]}, event("created", **ZENDESK | {"id": "7", "status": "OPEN", "group_id": "3"})),
        ({"issues": [JIRA]}, JIRA),
        ({"issues": [JIRA]}, {"timestamp": 1, "webhookEvent": "jira:issue_updated", "issue": JIRA,
                              "comment": {"id": 2, "body": "x"}, "changelog": {"items": [{"field": "status"}]}}),
        ([ZENDESK], {"freshdesk_webhook": {f"ticket_{key}": value for key, value in ZENDESK.items()}}),
        ([GITHUB], {"action": "opened", "issue": GITHUB, "repository": REPOSITORY, "sender": {"id": 1}}),
        ([GITHUB], {"action": "deleted", "issue": GITHUB, "comment": {"id": 2, "body": "x"}}),
        ([[GITHUB], []], {"action": "opened", "pull_request": GITHUB, "number": 7, "repository": REPOSITORY}),
        ({"result": [SERVICENOW]}, {"result": SERVICENOW}),
        ({"records": [SERVICENOW]}, {"result": {key: {"value": value, "display_value": value}
                                                for key, value in SERVICENOW.items()}}),
        ([ZAMMAD | {"body": "b"}], {"ticket": ZAMMAD | {"group": {"id": 1, "name": "Users"}},
                                    "article": {"id": 104, "subject": "x", "body": "b", "sender": "Customer"}}),
    ],
    ids=lambda _: "",
)  # fmt: skip
@pytest.mark.parametrize("indent", [None, 2])
def test_one_tickets_json_is_the_document_that_an_export_gives(read, export, body, indent):
    (document,) = read(json.dumps(body, indent=indent), "body").documents
    assert document[:5] == ("7", "a", "b", None, WHEN)
    assert [document] == read(json.dumps(export, indent=indent), "export.json").documents


@pytest.mark.parametrize(
    "body",
    [
        event("soft_deleted", id="7"),
        {"ticket": ZENDESK | {"status": "deleted"}},
        {"webhookEvent": "jira:issue_deleted", "issue": JIRA},
        {"action": "deleted", "issue": GITHUB},
    ],
)
def test_a_webhook_about_a_deletion_stores_nothing(staging, save, body):
    with staging(save(json.dumps(body), "body")) as staged:
        assert (list(staged.batches()), list(staged.deletions())) == ([], [["7"]])


@pytest.mark.parametrize(
    ("article", "answer"),
    [({"sender": "Agent"}, "c"), ({"sender": "Agent", "internal": True}, None), ({"sender": "Customer"}, None)],
)
def test_a_later_article_in_zammad_never_replaces_the_text(staging, save, article, answer):
    body = {"ticket": ZAMMAD | {"article_ids": [100, 99]}, "article": {"id": 100, "body": "c"} | article}
    with staging(save(json.dumps(body))) as staged:
        ((incoming,),) = staged.batches()
    assert (incoming.document.answer, "text" in incoming.columns) == (answer, False)


def test_options_may_name_a_column_with_its_envelope(read):
    body = json.dumps({"ticket": ZENDESK | {"user": {"mail": "x"}}})
    (document,) = read(body, text_field="ticket.status", drop_field=("ticket.user",)).documents
    assert (document.text, list(document.metadata)) == ("open", ["description", "group_id"])


def test_jiras_json_has_the_status_and_the_duplicate_link_of_its_csv(read):
    links = [
        {"type": {"name": "Duplicate"}, "outwardIssue": {"key": "A-1"}},
        {"type": {"name": "Duplicate"}, "inwardIssue": {"key": "A-2"}},
        {"type": {"name": "Blocks"}, "outwardIssue": {"key": "A-3"}},
    ]
    found = read(json.dumps(JIRA | {"fields": JIRA["fields"] | {"issuelinks": links}}))
    assert (found.column("status"), found.column("duplicate_of")) == (["Open"], ["A-1"])


def test_a_telegram_account_gives_the_messages_of_all_its_chats(read):
    def message(text, **more):
        return {"id": 1, "type": "message", "date": "2026-03-02T12:00:00", "text": text, "text_entities": []} | more

    chats = [
        {"name": "News", "id": 5, "messages": [message(["a ", {"type": "bold", "text": "b"}])]},
        {"name": "Empty", "id": 6, "messages": [message("", type="service", title="New name")]},
        {"name": "Town", "id": 7, "messages": [message("c", date_unixtime="1772442000")]},
    ]
    found = read(json.dumps({"about": "Your data", "chats": {"list": chats}}, indent=1))
    assert [document[:3] for document in found.documents] == [("5/1", None, "a b"), ("7/1", None, "c")]
    assert (found.column("chat"), found.documents[1].date) == (["News", "Town"], WHEN)


def test_telegrams_html_export_gives_a_document_for_each_message(read):
    def message(number, inside):
        date = '<div class="pull_right date details" title="02.03.2026 12:00:00 UTC+03:00">12:00</div>'
        return (
            f'<div class="message default clearfix" id="message{number}"><div class="body">{date}{inside}</div></div>'
        )

    first = message(1, '<div class="from_name">\nNews\n</div><div class="text">\n<b>a</b><br>b\n</div>')
    content = f"""<div class="history"><div class="message service" id="message-1">2 March</div>{first}
    {message(2, "")}{message(3, '<div class="text">c</div>')}</div>"""
    assert read(content, "messages.html").documents == [
        ("1", None, "a\nb", None, WHEN, {"from": "News"}),
        ("3", None, "c", None, WHEN, {"from": "News"}),
    ]


def test_glpis_api_calls_the_title_a_name(read):
    ticket = {"id": 7, "entities_id": 0, "name": "a", "content": "b", "date": "2026-03-02 09:00:00"}
    assert read(json.dumps([ticket])).documents[0][:5] == ("7", "a", "b", None, WHEN)


def test_a_topics_answer_is_the_accepted_post_or_what_others_replied(read):
    def post(number, user, html, **more):
        return {"post_number": number, "username": user, "cooked": html} | more

    posts = [
        post(1, "ann", "<p>It jams.</p>"),
        post(2, "bob", '<aside class="quote">It jams.</aside><p>Which tray?</p>'),
        post(3, "ann", "<p>Two.</p>"),
        post(4, "bob", "<p>For staff.</p>", post_type=4),
        post(5, "bob", "<p>Clean it.</p>"),
    ]
    topic = {"id": 7, "title": "a", "post_stream": {"posts": posts}, "suggested_topics": [{"id": 8, "title": "x"}]}
    assert read(json.dumps(topic)).documents[0][:4] == ("7", "a", "It jams.", "Which tray?\n\nClean it.")
    assert read(json.dumps(topic | {"title": None})).column("id") == ["7"]
    assert read(json.dumps([topic | {"accepted_answer": {"post_number": 5}}])).column("answer") == ["Clean it."]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_later_page_of_a_topic_does_not_replace_its_question(refusal, indent):
    topic = {"id": 7, "title": "a", "post_stream": {"posts": [{"post_number": 21, "cooked": "<p>Thanks.</p>"}]}}
    assert "without the first post" in refusal(json.dumps(topic, indent=indent))


def test_a_value_of_any_other_type_gives_documents_or_a_message(read, exports):
    bodies = [
        {"ticket": ZENDESK},
        event("created", **ZENDESK),
        {"webhookEvent": "jira:issue_updated", "issue": JIRA | {"fields": {"issuelinks": [{"outwardIssue": {}}]}}},
        {"action": "opened", "issue": GITHUB},
        {"result": {"number": {"value": "7"}, "description": "b"}},
        {"ticket": ZAMMAD | {"article_ids": [1]}, "article": {"id": 1, "body": "b"}},
        {"chats": {"list": [json.loads((exports / "telegram.json").read_text())]}},
        json.loads((exports / "discourse.json").read_text()),
    ]

    def changed(value):
        yield random.choice([None, 1, 1.5, True, "", "x", [], [[]], [None, {"a": 1}], {}, {"name": {}}])
        if isinstance(value, dict):
            yield from (value | {key: other} for key, item in value.items() for other in changed(item))
        elif isinstance(value, list):
            yield from ([*value[:at], other] for at, item in enumerate(value) for other in changed(item))

    random = Random(0)
    for body in (each for original in bodies * 2 for each in changed(original)):
        with suppress(InputError):
            assert all(document.title or document.text for document in read(json.dumps(body), "a.json").documents)


def test_a_small_body_loads_no_library_of_another_format(save, tmp_path):
    script = (
        "import sys, pathlib; from nearkin.inputs.staging import InputOptions, stage\n"
        "with stage([sys.argv[1]], InputOptions(), pathlib.Path(sys.argv[2])) as staged:\n"
        "    print(staged.count, *sys.modules)"
    )
    command = [sys.executable, "-c", script, save(json.dumps({"issue": JIRA}), "body"), tmp_path]
    count, *modules = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert count == "1"
    assert not {"babel", "numpy", "olefile", "pyarrow", "python_calamine", "selectolax", "yaml"} & set(modules)
