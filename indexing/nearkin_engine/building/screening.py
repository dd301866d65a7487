"""Runs a failed build again without the words of the documents that cannot be analysed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any, cast

from nearkin_engine.corpus.reading import batches
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.errors import NearkinError
from nearkin_engine.model.model import Model
from nearkin_engine.model.unreadable import blanked, failing
from nearkin_engine.numeric.arrays import Ints
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Corpus, Record


@dataclass(frozen=True)
class _Screened:
    corpus: Corpus
    unreadable: frozenset[int]

    @property
    def change(self) -> int:
        return self.corpus.change

    def numbers(self) -> Ints:
        return self.corpus.numbers()

    def read(self, numbers: Sequence[int]) -> list[Record]:
        return [blanked(each) if each.change in self.unreadable else each for each in self.corpus.read(numbers)]


def sparing_unreadable[Builder: Callable[..., Any]](build: Builder) -> Builder:
    """Documents are screened only after a failure, so that a sound build pays nothing for it.

    The failure stands if no document fails alone, or if most do: then the fault is not in them.
    """

    @wraps(build)
    def spared(corpus: Corpus, folder: Path, options: BuildOptions, **keywords: Any) -> Any:
        report, cancelled = keywords.pop("progress", lambda stage, done: None), False

        def progress(stage: str, done: float) -> None:
            nonlocal cancelled
            try:
                report(stage, done)
            except BaseException:
                cancelled = True
                raise

        try:
            return build(corpus, folder, options, progress=progress, **keywords)
        except NearkinError, OSError:
            raise
        except Exception:
            if cancelled or not (unreadable := _screen(corpus, options, lambda: report("analyse", 0))):
                raise
        return build(_Screened(corpus, unreadable), folder, options, progress=report, **keywords)

    return cast(Builder, spared)


def _screen(corpus: Corpus, options: BuildOptions, waiting: Callable[[], None]) -> frozenset[int]:
    """The change numbers of the documents that fail alone; none if those are most."""
    model, numbers = replace(Model.blank(options), encoder=Encoder.blank(options)), corpus.numbers()
    found: set[int] = set()
    for records in batches(corpus, numbers):
        waiting()
        found.update(record.change for record in failing(records, model.encode))
        if 2 * len(found) > len(numbers):
            return frozenset()
    return frozenset(found)
