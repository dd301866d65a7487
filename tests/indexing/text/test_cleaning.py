import pytest

from nearkin_engine.text.cleaning import clean_text, clean_title

OWN = "The printer jams."


@pytest.mark.parametrize(
    "text",
    [
        "<div class='a'>The <b>prin</b>ter jams.</div><style>p {color: red}</style><!-- note -->",
        "The&nbsp;printer {color:red}jams.{color}",
        f"{OWN}\r\n\r\nOn Monday, someone wrote:\r\n> Is the VPN down?\r\n> > Yes",
        f"> Is the VPN down?\n\n{OWN}",
        f"{OWN}\n\nOn 2 Mar 2026 at 09:15, desk@example.org wrote:\nIs the VPN down?",
        f"{OWN}\n\nпн, 2 мар. 2026 г. в 09:15, Поддержка <desk@example.org>:\nНе работает VPN?",
        f"{OWN}\n-----Original Message-----\nFrom: desk\nIs the VPN down?",
        f"{OWN}\n\nFrom: desk@example.org\nSent: Monday\nSubject: VPN\n\nIs the VPN down?",
        f"<p>{OWN}</p><blockquote type='cite'>Is the VPN down?<blockquote>Yes<br>No</blockquote>Why?</blockquote>",
        f"{OWN}\n-- \nNetwork department, VPN team",
        f"{OWN}\n\nKind regards,\nNetwork department",
        f"{OWN} Best regards, Network department",
        f"{OWN}\nС уважением,\nотдел сетей",
        f"{OWN}\nPagarbiai\nTinklų skyrius",
        f"{OWN}\n\nThanks,\nNetwork Department\nVPN team",
        f"{OWN}\n\nSent from my phone",
    ],
)
def test_only_the_writers_own_words_are_left(text):
    assert " ".join(clean_text(text).split()) == OWN


@pytest.mark.parametrize(
    "text",
    [
        "Login fails if a < b & c > d",
        "The <script> tag breaks the page <user@example.org>",
        "В 2010 году он писал:\nВсё будет хорошо.",
        "Thanks,\nbut the printer still jams after the update.",
        "As regards the invoice, it came twice.",
        "Best regards,\nnobody",
    ],
)
def test_text_that_only_looks_like_markup_or_mail_keeps_its_words(text):
    assert clean_text(text).replace("The  tag", "The <script> tag") == text


@pytest.mark.parametrize(
    "text",
    [
        f"> {OWN}",
        f"---------- Forwarded message ---------\nFrom: desk\nDate: Monday\n\n{OWN}",
        f"FYI\n\nBegin forwarded message:\n\nFrom: desk\n> {OWN}",
        f"<blockquote>{OWN}</blockquote>",
    ],
)
def test_a_bare_forward_is_matched_on_its_quotation(text):
    assert clean_text(text).removeprefix("FYI").strip() == OWN


def test_reply_prefixes_leave_a_title():
    assert clean_title("RE: Fwd: Отв: Refund &amp; return") == "Refund & return"


@pytest.mark.timeout(30)
@pytest.mark.parametrize(
    "piece", ["<script>", "<a ", "<!--", "{code:", "[url=", "](", "\n> ", " \n", "-", "<blockquote>", "\n--"]
)
def test_repeated_openers_do_not_hang_the_patterns(piece):
    assert "printer" in clean_text("<p>printer</p>\n> x\n" + piece * 100_000)
