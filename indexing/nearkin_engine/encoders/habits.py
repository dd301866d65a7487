"""Learns which of a collection's repeated sentences are boilerplate.

Repetition alone does not tell: an error message is repeated too. But a disclaimer is added to messages on any subject,
whereas an error message is all that some reports say, or comes with words that are alike from one report to the next.
"""

import re
from collections.abc import Sequence

import numpy as np

from nearkin_engine.encoders.cohesion import COHESIVE, cohesion
from nearkin_engine.numeric.arrays import Hashes, Ints, offsets_of
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.boilerplate import NO_BOILERPLATE, Boilerplate
from nearkin_engine.text.layout import Origin, sections
from nearkin_engine.text.markup import without_markup
from nearkin_engine.text.preparation import clean_title
from nearkin_engine.text.sentences import split, utf8_of

_MOST_DOCUMENTS = 30_000
_MOST_SENTENCES = 20_000
_EXAMPLES = 30
_ALONE_SHARE = 0.2
_INTRODUCED_SHARE = 0.3
_FEWEST_BYTES = 12
"""Less text than this does not state a matter."""
_LONGEST_ERROR = 16
_ERROR = re.compile(
    r"(?<!in )error|exception|fail|denied|refused|invalid|exceeded|timed out|unable to|could not|not found"
    r"|ошибка|не удал|недоступ|klaida\b|nepavyk|\b0x\w|\b[a-z]{1,5}[-_]?\d{3,5}\b",
    re.I,
)


def learn_boilerplate(records: Sequence[Record], options: BuildOptions) -> Boilerplate:
    """`records` come in random order."""
    if not options.strip_markup or not records:
        return NO_BOILERPLATE
    sample = _Sample(records[:_MOST_DOCUMENTS])
    fewest = 3 if len(records) < 100 else 4 if len(records) < 1000 else 5
    candidates = np.flatnonzero(sample.frequencies >= fewest)
    candidates = candidates[np.argsort(-sample.frequencies[candidates], kind="stable")[:_MOST_SENTENCES]]
    sample.find_subjects(fewest)
    candidates = np.array([each for each in candidates.tolist() if not sample.states_a_matter(each)], np.int64)
    groups = [sample.documents[sample.occurrences(sentence)] for sentence in candidates.tolist()]
    count = len(sample.texts)
    habitual = cohesion(groups, sample.subject, count) < COHESIVE
    # A disclaimer seems to have a subject if many of its messages report one error. So ask again without those.
    cohesive = np.flatnonzero(~habitual).tolist()
    rarest = np.full(count, np.inf)
    for number in cohesive:
        rarest[groups[number]] = np.minimum(rarest[groups[number]], len(groups[number]))
    rests = {number: groups[number][rarest[groups[number]] > 0.8 * len(groups[number])] for number in cohesive}
    rests = {number: rest for number, rest in rests.items() if 2 * fewest <= len(rest) < len(groups[number])}
    habitual[list(rests)] = cohesion(list(rests.values()), sample.subject, count) < COHESIVE
    return Boilerplate.of(sample.keys[candidates[habitual]])


class _Sample:
    """Every occurrence of a sentence in the documents, less those in quoted history and repeats within a document.

    Occurrence i is the distinct sentence `sentences[i]`, at the bytes `spans[i]` of `texts[documents[i]]`.
    """

    def __init__(self, records: Sequence[Record]) -> None:
        self.texts = [utf8_of(f"{clean_title(record.title)}\n\n{_unquoted(record.text)}") for record in records]
        found = [(spans[:, :2].copy(), keys.copy()) for spans, keys in map(split, self.texts)]
        documents = np.repeat(np.arange(len(found)), [len(keys) for _, keys in found])
        self.keys: Hashes
        self.keys, sentences = np.unique(np.concatenate([keys for _, keys in found]), return_inverse=True)
        kept = np.sort(np.unique(documents * len(self.keys) + sentences, return_index=True)[1])
        self.documents, self.sentences = documents[kept], sentences[kept]
        self.spans = np.concatenate([spans for spans, _ in found])[kept]
        self.frequencies = np.bincount(self.sentences, minlength=len(self.keys))
        self._by_sentence, self._starts = np.argsort(self.sentences, kind="stable"), offsets_of(self.frequencies)
        self._bounds = self.documents.searchsorted(np.arange(len(found) + 1))
        self._is_subject = np.zeros(len(kept), bool)

    def occurrences(self, sentence: int) -> Ints:
        return self._by_sentence[self._starts[sentence] : self._starts[sentence + 1]]

    def find_subjects(self, fewest: int) -> None:
        """A document's subject is its rare sentences or, if those say too little, the rarest of the others too."""
        frequencies, sizes = self.frequencies[self.sentences], self.spans[:, 1] - self.spans[:, 0]
        rare = frequencies < fewest
        lacking = np.bincount(self.documents, sizes * rare, len(self.texts)) < _FEWEST_BYTES
        rarity = np.where(rare, np.inf, frequencies / np.minimum(1, sizes / _FEWEST_BYTES) ** 4)
        rarest = np.full(len(self.texts), np.inf)
        np.minimum.at(rarest, self.documents, rarity)
        self._is_subject = rare | (lacking[self.documents] & (rarity == rarest[self.documents]))

    def subject(self, document: int) -> str:
        start, end = self._bounds[document : document + 2]
        return " ".join(map(self._text, (start + np.flatnonzero(self._is_subject[start:end])[:10]).tolist()))

    def states_a_matter(self, sentence: int) -> bool:
        """Whether it is often a document's whole subject, is often introduced by a colon, or reads like an error."""
        occurrences = self.occurrences(sentence)
        if self._is_subject[occurrences].mean() >= _ALONE_SHARE:
            return True
        text = self._text(occurrences[0])
        if text.count(" ") < _LONGEST_ERROR and _ERROR.search(text):
            return True
        if text.count(" ") < 2 or text.endswith(":"):
            return False
        return bool(np.mean(list(map(self._is_introduced, occurrences[:_EXAMPLES].tolist()))) >= _INTRODUCED_SHARE)

    def _is_introduced(self, occurrence: int) -> bool:
        """Whether it follows a clause such as "it shows this:" or "Error:", rather than a fixed label."""
        if not occurrence or self.documents[occurrence - 1] != self.documents[occurrence]:
            return False
        before, frequencies = self._text(occurrence - 1).strip(), self.frequencies[self.sentences[occurrence - 1 :][:2]]
        return before.endswith(":") and bool(2 * frequencies[0] <= frequencies[1] or _ERROR.search(before))

    def _text(self, occurrence: int) -> str:
        start, end = self.spans[occurrence]
        return str(self.texts[self.documents[occurrence]][start:end].tobytes(), errors="replace").strip()


def _unquoted(text: str) -> str:
    text = without_markup(text)
    return "\n".join([text[start:end] for start, end, origin, _ in sections(text) if origin != Origin.HISTORY])
