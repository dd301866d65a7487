import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nearkin_engine.options import BuildOptions
from nearkin_engine.text.boilerplate import Boilerplate
from nearkin_engine.text.layout import own_words
from nearkin_engine.text.markup import original_positions, without_markup
from nearkin_engine.text.preparation import clean_title, normalized, weighted
from nearkin_engine.text.sentences import sentences_of

OWN = "The printer jams."
OPTIONS = BuildOptions()
HABITS = Boilerplate.of(sentences_of("Hello team. Thank you. ab")[1])


def split(text, boilerplate=HABITS):
    """The main text, and all the rest, with single spaces."""
    main, *rest = (body for (_, body), _ in weighted(("", text), OPTIONS, boilerplate).pieces())
    return " ".join(main.split()), " ".join(" ".join(rest).split())


@pytest.mark.parametrize(
    "text",
    [
        "<div class='a'>The <b>prin</b>ter jams.</div><style>p {color: red}</style><!-- note -->",
        "The&nbsp;printer {color:red}jams.{color}",
        "<blockquote>The printer</blockquote><o:p>jams&#46;</o:p>",
    ],
)
def test_markup_leaves_only_its_words(text):
    assert split(text) == (OWN, "")


@pytest.mark.parametrize(
    "text",
    [
        f"{OWN}\r\n\r\nOn Monday, someone wrote:\r\n> Is the VPN down?\r\n> > Yes",
        f"> Is the VPN down?\n\n{OWN}",
        f"{OWN}\n\nOn 2 Mar 2026 at 09:15, desk@example.org wrote:\nIs the VPN down?",
        f"{OWN}\n\nOn 2 Mar 2026 at 09:15, Help Desk\n<desk@example.org> wrote:\n> Is the VPN down?",
        f"{OWN}\n\nпн, 2 мар. 2026 г. в 09:15, Поддержка <desk@example.org>:\nНе работает VPN?",
        f"{OWN}\n\nAm 02.03.2026 um 09:15 schrieb Hilfe:\n> Geht VPN?",
        f"{OWN}\n-----Original Message-----\nFrom: desk\nIs the VPN down?",
        f"{OWN}\n\nFrom: desk@example.org\nSent: Monday\nSubject: Hello\n\nIs the VPN down?",
        f"{OWN}\n\n**From:** desk@example.org\n**Sent:** Monday\n\nIs the VPN down?",
        f"{OWN}\n\nFra: desk@example.org\nSendt: 2. marts 09:15\nTil: mig\n\nVirker VPN?",
        f"<p>{OWN}</p><blockquote type='cite'>Is it down?<blockquote>Yes<br>No</blockquote>The VPN?</blockquote>",
        f"{OWN}\n-- \nNetwork department, VPN team",
        f"{OWN}\n\nKind regards,\nVPN department",
        f"{OWN} Best regards, VPN department",
        f"{OWN}\nС уважением,\nотдел VPN",
        f"{OWN}\nPagarbiai\nVPN skyrius",
        f"{OWN}\n\nHilsen,\nAnn Example\nVPN team",
        f"{OWN}\n\nAnn Example\nVPN team\n+44 20 7946 0000\n\nThis notice is for the addressee and nobody else.",
        f"{OWN}\n\nSent from my VPN phone",
    ],
)
def test_history_and_signatures_are_weighed_down_but_kept(text):
    main, rest = split(text)
    assert main == OWN and "VPN" in rest


@pytest.mark.parametrize(
    "text",
    [
        "Login fails if a < b & c > d",
        "The <script> tag breaks the page <user@example.org>",
        "Element <VatNumber>1</VatNumber> is refused",
        "В 2010 году он писал:\nВсё будет хорошо.",
        "Thanks,\nbut the printer still jams after the update.",
        "As regards the invoice, it came twice.",
        "Best regards,\nnobody",
        "Please check my booking.\nFrom: Vilnius\nTo: Riga\nThe driver refused my bicycle.",
        "Saving gives me this:\n\n> Quota exceeded\n\nWhat now?",
        "Open example.org/?a=1&copy=2&not=3",
    ],
)
def test_text_that_only_looks_like_markup_or_mail_stays_whole(text):
    assert split(text) == (" ".join(text.split()), "")


@pytest.mark.parametrize(
    ("text", "main"),
    [
        (f"> {OWN}", f"> {OWN}"),
        (f"From: ann@example.org\nSent: Monday\n\n{OWN}\n\nRegards,\nAnn", OWN),
        (f"---------- Forwarded message ---------\nFrom: desk\nDate: Monday\n\n{OWN}", OWN),
        (f"FYI\n\nBegin forwarded message:\n\nFrom: desk\n> {OWN}", f"FYI > {OWN}"),
        (f"Hello team.\n\nFrom: ann@example.org\nSent: Monday\n\n{OWN}", OWN),
        (f"It fails.\n\nRegards,\nAnn\n\nP.S. {OWN}", f"It fails. P.S. {OWN}"),
        (f"Hello team. {OWN} Thank you!", OWN),
        ("Hello team. Thank you!", "Hello team. Thank you!"),
        (f"Thank you.\n\nOn Monday, someone wrote:\n> {OWN}", "Thank you."),
    ],
)
def test_the_main_text_is_what_the_message_has_to_say(text, main):
    assert split(text)[0] == main


def test_reply_prefixes_leave_a_title():
    assert clean_title("RE: Fwd: Отв: Refund &amp; return") == "Refund & return"


def test_a_reply_keeps_its_layout_and_farewell():
    reply = "Try this:\n\n  1. Restart\n\nRegards,\nAnn"
    assert own_words(f"{reply}\n-- \nHelp desk\n\nOn Monday, someone wrote:\n> {OWN}") == reply


PIECES = [
    *["<p>", "</p>", "<script>", "<a ", "<!--", "{code:", "[url=", "](", "<blockquote cite>", "</blockquote>", "<o:"],
    *["&#", "&#x", "9", "&amp;", "&", "\n> ", " \n", "\n", "\r\n", "-", "\n--", "_", ". ", ":", "a: b\n", "@", "1:00"],
    *["\nFrom: a@b\nTo: c\n", "wrote:", "\nRegards,\n", "Ann ", "P.S.", "re: ", "ab", "Thank you. ", "ж", "。", "🙂"],
    *["\u0301\u0323", "\u0f73", "\ud800", "\x0e", "\n\x0e\n", "\0"],
]


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_prepared_and_loses_no_word(text):
    message = weighted((text, text), OPTIONS, HABITS)
    assert message.pieces() and own_words(text) is not None
    edges = [edge for part in message.parts for edge in part[:2]]
    assert edges == sorted(edges)
    kept = "".join(message.text[start:end] for start, end, _ in message.parts)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, message.text))
    positions = original_positions(text)
    assert len(positions) == len(message.text) + 1 and positions == sorted(positions)
    assert all(
        text[at] in (letter, "&") for letter, at in zip(message.text, positions, strict=False) if letter.isalpha()
    )


@pytest.mark.timeout(60)
@pytest.mark.parametrize("piece", PIECES, ids=ascii)
def test_no_repeated_piece_takes_quadratic_time(piece):
    text = "<p>printer</p>\n> x\n&#" + piece * (150_000 // len(piece))
    assert "printer" in weighted((text, text), OPTIONS, HABITS).pieces()[0][0][1]


@pytest.mark.timeout(30)
def test_megabytes_of_accents_are_normalised():
    assert normalized("e" + "\u0301\u0323" * 500_000).startswith("ẹ")
    assert normalized(unicodedata.normalize("NFD", "Ąžuolas, йод")) == "Ąžuolas, йод"


def test_a_number_too_large_for_a_character_stays_text():
    assert without_markup("&#" + "9" * 5000 + "; &#1114112; &#65;") == "&#" + "9" * 5000 + "; \ufffd A"
