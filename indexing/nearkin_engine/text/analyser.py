"""The one analyser, for documents and queries alike."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

import numpy as np

from nearkin_engine.numeric.arrays import Array, Features, Floats, Hashes, Ints, Mask, Strings, offsets_of
from nearkin_engine.numeric.hashtable import MISSING, look_up, make_table, table_items
from nearkin_engine.options import BuildOptions
from nearkin_engine.text import layouts, typos
from nearkin_engine.text.compounds import parts_and_wholes
from nearkin_engine.text.dictionary import NO_DICTIONARY
from nearkin_engine.text.features import (
    UNKNOWN,
    UNKNOWN_TRIGRAM,
    features_of,
)
from nearkin_engine.text.names import NO_NAMES, find_name
from nearkin_engine.text.terms import is_cyrillic, languages_for, terms_of
from nearkin_engine.text.tokeniser import tokenise
from nearkin_engine.text.tokens import Folding, Tokens, fold_characters, make_folding

Text = tuple[str, str]
"""A title and a body."""

MOST_FORMS = 2_000_000
"""A lexicon of so many takes 64 MB."""
_MOST_CORRECTIONS = 200
_NOTHING = np.zeros(0, np.int64)


@dataclass(slots=True)
class Analysis:
    """Tokens with a term each. `out_of_vocabulary` are the tokens whose form the lexicon lacks.

    After correction, token `corrected[i]` also stands for `corrections[i]`, spelled `spellings[i]`,
    and `retyped` maps each word that was typed in the wrong layout to the one that replaced it.
    """

    tokens: Tokens
    terms: Ints
    out_of_vocabulary: Ints
    corrected: Ints = field(default_factory=lambda: _NOTHING)
    corrections: Ints = field(default_factory=lambda: _NOTHING)
    spellings: Ints = field(default_factory=lambda: _NOTHING.reshape(0, 0))
    retyped: dict[str, str] = field(default_factory=dict)

    def remove(self, positions: list[int]) -> None:
        """Takes these tokens out. It must come before any correction."""
        tokens, kept = self.tokens, np.ones(len(self.terms), bool)
        kept[positions] = False
        before = offsets_of(kept)
        columns = {name: getattr(tokens, name)[kept] for name in ("forms", "starts", "ends", "boosts")}
        self.tokens, self.terms = replace(tokens, offsets=before[tokens.offsets], **columns), self.terms[kept]
        self.out_of_vocabulary = before[self.out_of_vocabulary[kept[self.out_of_vocabulary]]]

    def lost(self) -> Ints:
        """The first of the tokens whose term is unknown too."""
        unseen = self.out_of_vocabulary
        return unseen[self.terms[unseen] >= UNKNOWN][:_MOST_CORRECTIONS] if len(unseen) else unseen


@dataclass(frozen=True)
class Analyser:
    """`lexicon` maps the forms seen in the collection to terms; `table` maps terms' and trigrams' keys to features.

    `words` spells each known term readably, and `rarity` is its surprise in nats. `alphabet` holds the letters in use,
    and `dictionary` the correctly spelled words of the collection's languages. `names` finds a name by its sound.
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
    dictionary: Hashes = field(default_factory=lambda: NO_DICTIONARY)
    names: Hashes = field(default_factory=lambda: NO_NAMES)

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
        names = "folding", "lexicon", "table", "rarity", "alphabet", "dictionary", "names"
        tables = {name: getattr(self, name) for name in names}
        sizes = np.array([self.first_code, self.subwords])
        return tables | {"words": self.words.utf8, "word_offsets": self.words.offsets, "sizes": sizes}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], options: BuildOptions, languages: Sequence[str]) -> Self:
        first_code, subwords = arrays["sizes"].tolist()
        words = Strings(arrays["words"], arrays["word_offsets"])
        tables = arrays["folding"], arrays["lexicon"], arrays["table"]
        spelling = arrays["rarity"], arrays["alphabet"]
        optional = arrays.get("dictionary", NO_DICTIONARY), arrays.get("names", NO_NAMES)
        return cls(options, languages, *tables, words, *spelling, first_code, bool(subwords), *optional)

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

    def correct(self, analysis: Analysis, holds: Callable[[int], bool]) -> None:
        """Mends a query's words that the collection lacks in any form. `holds` tells if a live document has a term.

        A word in the wrong keyboard layout is replaced, which gives `analysis` new tokens over the same positions.
        A typo gets a likely term beside it, and so does a name that the collection has in another script.
        Either way, only a term that a live document holds is brought in.
        """
        if not len(lost := analysis.lost()):
            return
        if self._retype(analysis, lost, holds):
            lost = analysis.lost()
        # "600 00000" is found by its whole, and parts that no document has would only lower that score.
        if len(pairs := parts_and_wholes(analysis.tokens.starts, analysis.tokens.ends, lost)):
            known = analysis.terms
            if idle := [part for part, whole in pairs.tolist() if holds(known[whole]) and not holds(known[part])]:
                analysis.remove(idle)
                lost = analysis.lost()
        tokens = analysis.tokens
        tables = self.folding, self.alphabet, self.lexicon, self.rarity, self.dictionary
        banned = _NOTHING
        while True:
            terms, spellings = typos.correct((tokens.codes, tokens.starts, tokens.ends), lost, tables, banned)
            for i in (terms == typos.MAY_BE_NAME).nonzero()[0].tolist():
                terms[i] = self._namesake(tokens.spelling(lost[i]), banned, spellings[i])
            found = [i for i in (terms != MISSING).nonzero()[0] if not holds(analysis.terms[lost[i]])]
            if not (gone := [terms[i] for i in found if not holds(terms[i])]):
                break
            banned = np.append(banned, gone)
        if found:
            analysis.corrected, analysis.corrections, analysis.spellings = lost[found], terms[found], spellings[found]

    def _namesake(self, word: str, banned: Ints, spelling: Ints) -> int:
        """The term of a name in the other script that sounds the same, or MISSING. Its letters go into `spelling`."""
        term = find_name(self.names, word)
        if term == MISSING or term in banned:
            return MISSING
        letters = list(map(ord, fold_characters(self.words[term], self.folding)))[: len(spelling)]
        spelling[: len(letters)] = letters
        return term

    def _retype(self, analysis: Analysis, lost: Ints, holds: Callable[[int], bool]) -> bool:
        """Whether any word was in the wrong layout."""
        tokens, tables = analysis.tokens, (self.folding, self.lexicon, self.dictionary)
        spans = layouts.mistyped_spans(tokens.codes, tokens.starts, tokens.ends, tokens.forms, lost, *tables)
        if not len(spans):
            return False
        changes = layouts.confirmed(tokens.source, spans, lambda word: self._is_held(word, holds))
        if not changes:
            return False
        characters = list(tokens.source)
        for (start, end), word in changes.items():
            analysis.retyped[tokens.source[start:end].lower()] = word.lower()
            characters[start:end] = word
        parts = ["".join(characters[start : end - 1]) for start, end in pairwise(tokens.bounds.tolist())]
        again = self.analyse(zip(parts[::2], parts[1::2], strict=True))
        analysis.tokens, analysis.terms, analysis.out_of_vocabulary = again.tokens, again.terms, again.out_of_vocabulary
        return True

    def _is_held(self, text: str, holds: Callable[[int], bool]) -> bool:
        """Whether live documents have all of a text's terms."""
        terms = self.analyse([("", text)]).terms
        return len(terms) > 0 and all(map(holds, terms))

    def with_forms(self, forms: Hashes, terms: Ints) -> Self:
        """An analyser that has also seen these forms. It gives the same terms, sooner.

        Past MOST_FORMS it learns no more, since ids and other forms that occur once never run out.
        """
        old_forms, old_terms = table_items(self.lexicon)
        if len(old_forms) >= MOST_FORMS:
            return self
        first = np.unique(forms, return_index=True)[1][: MOST_FORMS - len(old_forms)]
        forms = forms[first]
        lexicon = make_table(np.concatenate([old_forms, forms]), np.concatenate([old_terms, terms[first].astype("u8")]))
        return replace(self, lexicon=lexicon)
