"""Lemmas from Yandex's mystem program."""

import json
import os
import re
import threading
from collections.abc import Sequence
from itertools import batched
from selectors import EVENT_READ, DefaultSelector
from typing import Any

from pymystem3 import Mystem

from nearkin_engine.errors import InvalidOptionError, UnavailableError
from nearkin_engine.option_checks import check_mystem

_RUSSIAN = re.compile(r"[а-яё]+", re.I)
# With 80 letters to a word at most, a line fits the pipe's 65,536 bytes, so writing it never blocks.
_WORDS_TO_A_LINE = 300
_LONGEST_ANSWER = 1 << 24
TIMEOUT_SECONDS = 30.0


class _Client(Mystem):  # type: ignore[misc]
    """pymystem3's own exchange spins for ever on a program that has died, and waits for ever on one that hangs."""

    def _analyze_impl(self, text: str) -> Any:
        if self._proc is None:
            self.start()
        self._procin.write(f"{text}\n".encode())
        answer = bytearray()
        with DefaultSelector() as selector:
            selector.register(self._procout_no, EVENT_READ)
            while not answer.endswith(b"\n"):
                if not selector.select(TIMEOUT_SECONDS):
                    raise TimeoutError
                answer += (chunk := os.read(self._procout_no, 1 << 16))
                if not chunk or len(answer) > _LONGEST_ANSWER:
                    raise BrokenPipeError
        return json.loads(answer)

    def kill(self) -> None:
        """`close` alone would wait for a program that ignores SIGTERM."""
        if self._proc is not None:
            self._proc.kill()
        self.close()


class MystemNormalizer:
    """One program serves all threads. If it dies it is started again, once for each line."""

    def __init__(self, binary: str | None) -> None:
        check_mystem(binary)
        self._client = _Client(mystem_bin=binary, grammar_info=False, disambiguation=False, weight=False)
        self._binary = binary
        self._has_answered = False
        self._lock = threading.Lock()

    def __call__(self, spellings: Sequence[str], forms: Sequence[str]) -> list[str | None]:
        lemmas: dict[str, str] = {}
        for words in batched(filter(_RUSSIAN.fullmatch, forms), _WORDS_TO_A_LINE, strict=False):
            with self._lock:
                lemmas |= self._lemmas(" ".join(words))
        return [lemmas.get(form) for form in forms]

    def _lemmas(self, line: str) -> dict[str, str]:
        for _ in range(2):
            try:
                found = [
                    (part["text"], part["analysis"][0]) for part in self._client.analyze(line) if part.get("analysis")
                ]
                # "qual" marks a guess at a word that is not in the dictionary.
                lemmas = {word: reading["lex"] for word, reading in found if "qual" not in reading}
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                self._client.kill()
                if isinstance(error, TimeoutError):
                    break
            else:
                self._has_answered = True
                return lemmas
        if self._has_answered:
            raise UnavailableError(f"{self._binary} has stopped answering. It is started again for the next request.")
        raise InvalidOptionError(f"{self._binary} did not answer as mystem does.")
