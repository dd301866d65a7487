"""The texts are model-written."""

import pytest

from nearkin_engine.text.identification import identify
from tests.indexing.corpora import sample_tickets


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The printer is offline", "en"),
        ("Не работает Microsoft Outlook", "ru"),
        ("Negaliu prisijungti prie paskyros", "lt"),
        ("Aciu, kodel neveikia saskaita", "lt"),
        ("Es nevaru pieslēgties savam kontam", "lv"),
        ("Ma ei saa oma kontole sisse logida", "et"),
        ("Ich kann mich nicht anmelden", "de"),
        ("Nie mogę się zalogować", "pl"),
        ("Je ne peux pas me connecter", "fr"),
        ("Не можу увійти до свого облікового запису", "uk"),
        ("我的打印机无法连接到网络", "zh"),
        ("パスワードを忘れました", "ja"),
        ("ฉันลืมรหัสผ่าน", "th"),
        ("비밀번호를 잊어버렸습니다", "ko"),
        ("404 !!! 🙂", None),
        ("", None),
    ],
)
@pytest.mark.parametrize("expected", [None, "en", "ru"])
def test_a_clear_text_gets_its_own_language_whatever_the_collection_has(text, language, expected):
    assert identify(("", text), expected) == language


@pytest.mark.parametrize(
    ("text", "expected"), [("VPN klaida", "lt"), ("A nyomtató is offline", "hu"), ("Грешка", "bg")]
)
def test_the_collections_language_decides_an_unclear_text(text, expected):
    assert identify(("", text), expected) == expected != identify(("", text), None)


def test_the_sample_tickets_are_identified_with_no_model():
    tickets = sample_tickets()
    right = sum([identify((ticket.title, ticket.text), None)] == ticket.fields["language"] for ticket in tickets)
    assert right >= 0.97 * len(tickets)
