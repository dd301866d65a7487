"""The program is a stand-in that speaks mystem's protocol."""

import sys

import pytest

from nearkin_engine.errors import InvalidOptionError, UnavailableError
from nearkin_engine.text import mystem
from nearkin_engine.text.mystem import MystemNormalizer

pytestmark = pytest.mark.timeout(60)

PROGRAM = """
import json, signal, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for line in sys.stdin.buffer:
    words = line.decode().split()
    if "умри" in words:
        sys.exit(1)
    if "молчи" in words:
        time.sleep(600)
    if "бред" in words:
        print("no JSON", flush=True)
        continue
    print(json.dumps([{"text": word, "analysis": [{"lex": word[:-1]}]} for word in words]), flush=True)
    if "последний" in words:
        sys.exit(0)
"""


@pytest.fixture
def lemmas(tmp_path):
    program = tmp_path / "mystem"
    program.write_text(f"#!{sys.executable} -S\n{PROGRAM}")
    program.chmod(0o755)
    normalizer = MystemNormalizer(str(program))
    yield lambda *words: normalizer(words, words)
    normalizer._client.kill()


def test_a_program_that_has_died_is_started_again(lemmas):
    assert lemmas("последний", "word") == ["последни", None]
    assert lemmas(*["коты"] * 700) == ["кот"] * 700


@pytest.mark.parametrize("word", ["умри", "молчи", "бред"])
def test_a_program_that_fails_gives_an_error_and_serves_the_next_call(lemmas, monkeypatch, word):
    assert lemmas("коты") == ["кот"]
    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="stopped answering"):
        patch.setattr(mystem, "TIMEOUT_SECONDS", 0.3)
        lemmas(word)
    assert lemmas("коты") == ["кот"]


def test_a_program_that_never_answered_is_a_wrong_option(lemmas):
    with pytest.raises(InvalidOptionError, match="did not answer as mystem does"):
        lemmas("умри")
