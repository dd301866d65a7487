"""Learns an analyser from a sample of a collection."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nearkin_engine.numeric.arrays import Array, Ints, Mask, Strings
from nearkin_engine.numeric.hashtable import make_table
from nearkin_engine.options import BuildOptions
from nearkin_engine.text.analyser import Analyser, Analysis, Text
from nearkin_engine.text.dictionary import dictionary_of
from nearkin_engine.text.features import CODE, UNKNOWN
from nearkin_engine.text.names import names_among, names_table, namesakes
from nearkin_engine.text.stop_words import STOP_WORDS
from nearkin_engine.text.terms import Term, is_cyrillic, languages_for, terms_of
from nearkin_engine.text.tokens import fold_characters

_ALPHABET_SIZE = 100


@dataclass(frozen=True)
class Vocabulary:
    """An analyser, the sample as it reads it, and for each known term whether a lemma dictionary holds it."""

    analyser: Analyser
    sample: Analysis
    in_dictionary: Mask


def learn_vocabulary(
    texts: Sequence[Text], languages: list[str], text_languages: Ints, options: BuildOptions
) -> Vocabulary:
    """`texts` are prepared. Terms are numbered commonest first, which keeps the hot ones together in memory."""
    vocabulary = _learn(texts, languages, text_languages, options)
    # English words turn up in any collection, and so do Russian ones wherever there is Cyrillic.
    has_cyrillic = any(is_cyrillic(chr(letter)) for letter in vocabulary.analyser.alphabet)
    spoken = frozenset([*languages, "en", *(languages_for(True, languages) if has_cyrillic else ())])
    dictionary = dictionary_of(spoken, options.fold_case, options.fold_diacritics)
    return replace(vocabulary, analyser=replace(vocabulary.analyser, dictionary=dictionary))


def _learn(texts: Sequence[Text], languages: list[str], text_languages: Ints, options: BuildOptions) -> Vocabulary:
    analyser = replace(Analyser.blank(options), languages=languages)
    tokens = analyser.tokenise(texts)
    forms, examples, token_forms, uses = np.unique(
        tokens.forms, return_index=True, return_inverse=True, return_counts=True
    )
    spellings = [tokens.spelling(token) for token in examples.tolist()]
    votes = np.bincount(
        token_forms * len(languages) + np.repeat(text_languages, np.diff(tokens.offsets)),
        minlength=len(forms) * len(languages),
    )
    terms = _terms(spellings, votes.reshape(len(forms), len(languages)), analyser)

    by_use = np.argsort(-uses, kind="stable")
    keys, commonest, positions = np.unique(terms["key"][by_use], return_index=True, return_inverse=True)
    commonest = by_use[commonest]
    form_keys = np.empty(len(forms), np.int64)
    form_keys[by_use] = positions
    words, token_keys = [spellings[form].lower() for form in commonest.tolist()], form_keys[token_forms]

    # Each key gets a term of its own, but for a name that takes the term of its namesake in another language.
    names = names_among(tokens, token_keys, words)
    aliases = namesakes(names, tokens, token_keys, text_languages)
    owners = np.arange(len(keys))
    owners[list(aliases)] = list(aliases.values())
    term_uses = np.bincount(owners[form_keys], uses, len(keys))
    order = np.lexsort((-term_uses, terms["kind"][commonest]))
    order = order[owners[order] == order]
    key_terms = np.empty(len(keys), np.int64)
    key_terms[order] = np.arange(len(order))
    key_terms, commonest = key_terms[owners], commonest[order]

    analyser = replace(
        analyser,
        lexicon=make_table(forms, key_terms[form_keys]),
        table=make_table(keys, key_terms),
        words=Strings.of(words[key] for key in order.tolist()),
        rarity=np.log(max(1, int(uses.sum())) / term_uses[order]).astype(np.float32),
        alphabet=_alphabet([spellings[form] for form in by_use[:20_000].tolist()], analyser),
        first_code=int((terms["kind"][commonest] != CODE).sum()),
        names=names_table(names, words, key_terms),
    )
    sample = Analysis(tokens, key_terms[token_keys], np.zeros(0, np.int64))
    return Vocabulary(analyser, sample, terms["in_dictionary"][commonest])


def stop_word_analyser(options: BuildOptions) -> Analyser:
    """An analyser that knows the stop words and nothing else."""
    languages = ["en", "ru"] if options.language == "auto" else [options.language]
    texts = [("", " ".join(words)) for words in STOP_WORDS.values()]
    return _learn(texts, languages, np.zeros(len(texts), np.int64), options).analyser


def stop_terms(analyser: Analyser, language: str) -> Ints:
    """The known terms of a language's stop words."""
    terms = analyser.analyse([("", " ".join(STOP_WORDS.get(language, [])))]).terms
    return terms[terms < UNKNOWN]


def _terms(spellings: list[str], votes: Ints, analyser: Analyser) -> Array:
    """Each form's Term, as a record array. A form belongs to the language, in its script, that uses it most."""
    terms = np.zeros(len(spellings), list(zip(Term._fields, ("u8", "i8", "?"), strict=True)))
    scripts = np.array([is_cyrillic(word) for word in spellings], bool)
    for cyrillic in (False, True):
        forms = np.flatnonzero(scripts == cyrillic)
        candidates = languages_for(cyrillic, analyser.languages)
        columns = [analyser.languages.index(language) for language in candidates] if len(candidates) > 1 else [0]
        winners = votes[forms][:, columns].argmax(axis=1)
        for number, language in enumerate(candidates):
            if own := forms[winners == number].tolist():
                terms[own] = terms_of([spellings[form] for form in own], language, analyser.folding, analyser.options)
    return terms


def _alphabet(words: list[str], analyser: Analyser) -> Ints:
    letters = Counter(filter(str.isalpha, fold_characters("".join(words), analyser.folding)))
    return np.array([ord(letter) for letter, _ in letters.most_common(_ALPHABET_SIZE)], np.int64)
