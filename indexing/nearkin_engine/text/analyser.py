"""The one analyser, for documents and queries alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from nearkin_engine.numeric.arrays import Array, Features, Floats, Hashes, Ints, Mask, Strings
from nearkin_engine.numeric.hashtable import MISSING, look_up, make_table, table_items
from nearkin_engine.options import BuildOptions
from nearkin_engine.text import typos
from nearkin_engine.text.features import (
    UNKNOWN,
    UNKNOWN_TRIGRAM,
    features_of,
)
from nearkin_engine.text.terms import is_cyrillic, languages_for, terms_of
from nearkin_engine.text.tokens import Folding, Tokens, make_folding, tokenise

Text = tuple[str, str]
"""A title and a body."""

_MOST_CORRECTIONS = 200
_NOTHING = np.zeros(0, np.int64)


@dataclass(slots=True)
class Analysis:
    """Tokens with a term each. `out_of_vocabulary` are the tokens whose form the lexicon lacks.

    After correction, token `corrected[i]` also stands for `corrections[i]`, spelled `spellings[i]`.
    """

    tokens: Tokens
    terms: Ints
    out_of_vocabulary: Ints
    corrected: Ints = field(default_factory=lambda: _NOTHING)
    corrections: Ints = field(default_factory=lambda: _NOTHING)
    spellings: Ints = field(default_factory=lambda: _NOTHING.reshape(0, 0))


@dataclass(frozen=True)
class Analyser:
    """`lexicon` maps the forms seen in the collection to terms; `table` maps terms' and trigrams' keys to features.

    `words` spells each known term readably, and `rarity` is its surprise in nats. `alphabet` holds the letters in use.
    """

    options: BuildOptions
    languages: Sequence[str]
    folding: Folding
    lexicon: Hashes
    table: Hashes
    words: Strings
    rarity: Floats
    alphabet: Ints
    first_code: int
    subwords: bool

    @classmethod
    def blank(cls, options: BuildOptions) -> Self:
        """An analyser that knows no word."""
        languages = [] if options.language == "auto" else [options.language]
        folding = make_folding(options.fold_case, options.fold_diacritics)
        empty = make_table(_NOTHING, _NOTHING)
        return cls(options, languages, folding, empty, empty, Strings.of([]), np.zeros(0, "f4"), _NOTHING, 0, False)

    @property
    def first_trigram(self) -> int:
        return len(self.rarity)

    def is_trigram(self, features: Features) -> Mask:
        return np.where(features < UNKNOWN, features >= self.first_trigram, features >= UNKNOWN_TRIGRAM)

    def arrays(self) -> dict[str, Array]:
        tables = {name: getattr(self, name) for name in ("folding", "lexicon", "table", "rarity", "alphabet")}
        sizes = np.array([self.first_code, self.subwords])
        return tables | {"words": self.words.utf8, "word_offsets": self.words.offsets, "sizes": sizes}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], options: BuildOptions, languages: Sequence[str]) -> Self:
        first_code, subwords = arrays["sizes"].tolist()
        words = Strings(arrays["words"], arrays["word_offsets"])
        tables = arrays["folding"], arrays["lexicon"], arrays["table"]
        return cls(options, languages, *tables, words, arrays["rarity"], arrays["alphabet"], first_code, bool(subwords))

    def tokenise(self, texts: Iterable[Text]) -> Tokens:
        return tokenise([part for text in texts for part in text], self.folding, self.options.min_word_length)

    def analyse(self, texts: Iterable[Text]) -> Analysis:
        """`texts` are prepared."""
        tokens = self.tokenise(texts)
        terms = look_up(self.lexicon, tokens.forms)
        (out_of_vocabulary,) = (terms == MISSING).nonzero()
        if len(out_of_vocabulary):
            forms = tokens.forms[out_of_vocabulary].tolist()
            examples = dict(zip(forms, out_of_vocabulary.tolist(), strict=True))
            found = dict(zip(examples, self.terms_for(list(map(tokens.spelling, examples.values()))), strict=True))
            terms[out_of_vocabulary] = [found[form] for form in forms]
        return Analysis(tokens, terms, out_of_vocabulary)

    def terms_for(self, spellings: Sequence[str]) -> list[int]:
        """Words' terms. A word is read in the first of the collection's languages that makes it a known term."""
        features = [MISSING] * len(spellings)
        scripts = list(map(is_cyrillic, spellings))
        for cyrillic in set(scripts):
            waiting = [i for i, script in enumerate(scripts) if script == cyrillic]
            for language in languages_for(cyrillic, self.languages):
                if not waiting:
                    break
                keys, kinds, _ = zip(
                    *terms_of([spellings[i] for i in waiting], language, self.folding, self.options), strict=True
                )
                found = features_of(self.table, np.array(keys, np.uint64), np.array(kinds)).tolist()
                for i, feature in zip(waiting, found, strict=True):
                    if features[i] == MISSING or feature < UNKNOWN:
                        features[i] = feature
                waiting = [i for i in waiting if features[i] >= UNKNOWN]
        return features

    def correct(self, analysis: Analysis, is_new: Callable[[int], bool]) -> None:
        """Adds a likely term beside each word that the collection lacks in any form.

        `is_new` tells whether a term is in a document that came after the build: such a word is no typo.
        """
        if not len(analysis.out_of_vocabulary):
            return
        tokens = analysis.tokens
        lost = analysis.out_of_vocabulary[analysis.terms[analysis.out_of_vocabulary] >= UNKNOWN][:_MOST_CORRECTIONS]
        if len(lost):
            spans = tokens.starts[lost], tokens.ends[lost]
            terms, spellings = typos.correct(
                tokens.codes, *spans, self.folding, self.alphabet, self.lexicon, self.rarity
            )
            if found := [i for i in (terms != MISSING).nonzero()[0] if not is_new(analysis.terms[lost[i]])]:
                analysis.corrected, analysis.corrections = lost[found], terms[found]
                analysis.spellings = spellings[found]

    def with_forms(self, forms: Hashes, terms: Ints) -> Self:
        """An analyser that has also seen these forms. It gives the same terms, sooner, and corrects fewer words."""
        old_forms, old_terms = table_items(self.lexicon)
        forms, first = np.unique(forms, return_index=True)
        lexicon = make_table(np.concatenate([old_forms, forms]), np.concatenate([old_terms, terms[first].astype("u8")]))
        return replace(self, lexicon=lexicon)
