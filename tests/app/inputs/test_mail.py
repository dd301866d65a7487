from email.message import EmailMessage

import pytest


def message(number, body, sender="user@example.org", subject="Printer", parent=None, extra=""):
    return (
        f"From: {sender}\nTo: {'help' if sender.startswith('user') else 'user'}@example.org\nSubject: {subject}\n"
        f"Date: Mon, 2 Mar 2026 09:{number:02}:00 +0000\nMessage-ID: <m{number}>\n{extra}"
        + (f"In-Reply-To: <m{parent}>\n" if parent else "")
        + f"\n{body}\n"
    )


def reply(number, body, parent=1, **more):
    return message(number, body, "help@example.org", "Re: Printer", parent, **more)


def mbox(*messages):
    return "".join(f"From - Mon Mar  2 09:00:00 2026\n{text}\n" for text in messages)


def test_the_answer_is_what_others_replied_in_whatever_order_the_file_has_it(read):
    content = mbox(
        reply(5, "Replace the drum.", parent=4),
        message(6, "Thanks!", parent=5),
        message(1, "It smears.\n\nFrom now on, always.\n>From Monday."),
        reply(2, "We got your mail.", extra="Auto-Submitted: auto-replied\n"),
        reply(3, "Which model?"),
        reply(3, "Which model?"),
        message(4, "The big one.", parent=3),
    )
    (ticket,) = read(content.replace("\n", "\r\n"), "Inbox").documents
    assert ticket.text == "It smears.\n\nFrom now on, always.\nFrom Monday."
    assert ticket.answer == "Which model?\n\nReplace the drum."
    assert ticket.metadata["follow_ups"] == ["We got your mail.", "The big one.", "Thanks!"]


@pytest.mark.parametrize(
    "body",
    [
        "Replace it.\n\nOn Mon, 2 Mar 2026 at 09:01, Some User <\nuser@example.org> wrote:\n\n> It smears.",
        "> It smears.\n\nReplace it.\n-- \nHelp desk",
        "Replace it.\n\nпн, 2 мар. 2026 г. в 09:01, <user@example.org>:\n> It smears.",
        "Replace it.\n\n2026-03-02 09:01, Naudotojas rašė:\n> It smears.",
        "Replace it.\n\n-----Original Message-----\nFrom: user\n\nIt smears.",
        "Replace it.\n\nОт: user\nОтправлено: 2 марта\n\nIt smears.",
    ],
)
def test_an_answer_has_no_quotation_or_signature(read, body):
    assert read(mbox(message(1, "It smears."), reply(2, body)), "a.mbox").column("answer") == ["Replace it."]


def test_an_html_answer_loses_its_markup_and_quotation(read):
    html = reply(2, "<p>Replace <b>it</b>.</p><blockquote>It smears.</blockquote>", extra="Content-Type: text/html\n")
    assert read(mbox(message(1, "It smears."), html), "a.mbox").column("answer") == ["Replace it."]


def test_eml_files_are_threaded_across_a_folder_even_by_subject_alone(read, save):
    save(message(1, "It smears."), "mail/inbox/1.eml")
    save(message(2, "It jams.", "user2@example.org"), "mail/inbox/2.eml")
    found = read(save(reply(3, "Replace it.", parent=None), "mail/sent/3.eml").parents[1])
    assert found.column("answer") == ["Replace it.", None]
    assert found.column("folder") == ["inbox", "inbox"]


def test_raw_bytes_in_headers_and_body_are_read_in_the_stated_charset(read):
    content = message(1, "Не печатает", subject="Принтер", extra="Content-Type: text/plain; charset=koi8-r\n")
    assert read(content.encode("koi8-r"), "a.eml").documents[0][1:3] == ("Принтер", "Не печатает")


def test_attachments_are_named_and_a_cut_one_is_refused(read, refusal):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "user@example.org", "Sąskaita iš tiekėjo"
    mail.set_content("Plain")
    mail.add_alternative("<p>Rich</p>", subtype="html")
    mail.add_attachment("log " * 100, filename="счёт.txt")
    (ticket,) = read(mail.as_bytes(), "a.eml").documents
    assert (ticket.title, ticket.text, ticket.metadata["attachments"]) == ("Sąskaita iš tiekėjo", "Plain", ["счёт.txt"])
    assert "message 1: a part of the message is cut short" in refusal(mail.as_bytes()[:-100], "a.eml")


def test_a_lists_archive_has_real_addresses_and_no_notes_on_scrubbed_parts(read):
    scrubbed = (
        "\n-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL: <http://example.org/1>"
    )
    content = mbox(
        message(1, f"It smears.{scrubbed}", "user at example.org (A User)", "[Help] Printer"),
        message(2, "Replace it.", "help en example.org (The Desk)", "[Help] Re: Printer"),
    )
    (ticket,) = read(content, "2026-March.txt").documents
    assert (ticket.text, ticket.answer, ticket.metadata["from"]) == ("It smears.", "Replace it.", "user@example.org")


@pytest.mark.parametrize(("end", "encoding"), [("\r", "utf-8"), ("\r\n", "utf-16"), ("\r\n", "utf-8-sig")])
def test_a_mailbox_that_an_editor_saved_again_is_still_one(read, end, encoding):
    content = mbox(message(1, "Не печатает принтер"), reply(2, "Replace it.")).replace("\n", end).encode(encoding)
    assert [document[2:4] for document in read(content, "a.txt").documents] == [("Не печатает принтер", "Replace it.")]


def test_a_text_that_starts_like_a_mailbox_is_still_a_page(read):
    assert read("From Monday at 9:00 we are closed.\nCall us.\n", "hours.txt").column("id") == ["hours.txt"]


def test_outlook_messages_are_threaded_whatever_their_bodies_are_in(read, exports):
    assert read(exports / "outlook").documents == [
        ("q@example.org", "Не печатает принтер", "Лоток 2 заедает.", "Замените ролик.\n\nРолик заказан.",
         "2026-03-02T09:00:00Z", {"attachments": ["счёт.txt"], "from": "user@example.org", "to": "help@example.org"})
    ]  # fmt: skip


def test_an_outlook_message_is_known_by_its_contents_and_a_cut_one_is_refused(read, refusal, exports):
    content = (exports / "outlook" / "question.msg").read_bytes()
    assert read(content, "body").column("id") == ["q@example.org"]
    assert "damaged or truncated" in refusal(content[:-1500], "a.msg")
