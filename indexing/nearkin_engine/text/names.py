"""Matches a name across scripts and languages by its sound: Trump, Трамп and Trumpas."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from nearkin_engine.numeric.arrays import Hashes, Ints
from nearkin_engine.numeric.hashtable import MISSING, make_table, value_of
from nearkin_engine.text.stop_words import ALL_STOP_WORDS
from nearkin_engine.text.terms import is_cyrillic
from nearkin_engine.text.tokens import Tokens

NO_NAMES = np.zeros((2, 2), np.uint64)
_SHORTEST = 4
_CAPITALISED_SHARE = 0.7
_IS_CAPITAL = np.array([chr(code).isupper() for code in range(0x4FF)] + [False])
_DIGRAPHS = {
    "ph": "f", "kh": "", "x": "ks", "qu": "kv", "ch": "s", "ts": "s", "dz": "g", "дж": "g", "тс": "s", "ce": "sa",
    "ci": "sa", "cy": "sa", "ugh": "", "ow": "a", "aw": "a", "ew": "a", "уи": "va", "уо": "va", "уэ": "va", "уа": "va",
}  # fmt: skip
_DIGRAPH = re.compile("|".join([*_DIGRAPHS, "^j"]))
_LETTERS = str.maketrans(
    "eiouyj" + "cqwz" + "аеиоуыэюяіє" + "бвгґдклмнпртф" + "сзжшщчц",
    "aaaaaa" + "kkvs" + "aaaaaaaaaaa" + "bvggdklmnprtf" + "sssssss",
    "hхъь" + "".join(map(chr, range(0x300, 0x370))),
)
_REPEAT = re.compile(r"(.)\1+")
_ENDING = re.compile(r"a[ms]?$")


def sound_of(word: str) -> str:
    """Its consonants by class, with "a" for each run of vowels, less a case ending. "" if that says too little."""
    plain = _DIGRAPH.sub(lambda found: _DIGRAPHS.get(found[0], "g"), unicodedata.normalize("NFD", word.lower()))
    sound = _ENDING.sub("", _REPEAT.sub(r"\1", plain.translate(_LETTERS)))
    return sound if len(sound) >= _SHORTEST and sound.isascii() and sound.isalpha() else ""


def find_name(names: Hashes, word: str) -> int:
    """The term of a name in the other script that sounds like the word, or MISSING."""
    sound = sound_of(word)
    return value_of(names, np.uint64(_name_key(sound, not is_cyrillic(word)))) if sound else MISSING


def _name_key(sound: str, cyrillic: bool) -> int:
    return xxh3_64_intdigest(sound.encode(), seed=cyrillic)


def names_among(tokens: Tokens, token_terms: Ints, words: Sequence[str]) -> dict[int, str]:
    """The sound of each term that is mostly written with a capital. `words` spells the terms."""
    capitals = np.bincount(token_terms, _IS_CAPITAL.take(tokens.codes[tokens.starts], mode="clip"), len(words))
    (terms,) = (capitals >= _CAPITALISED_SHARE * np.bincount(token_terms, minlength=len(words))).nonzero()
    sounds = ((term, sound_of(words[term])) for term in terms.tolist() if words[term].lower() not in ALL_STOP_WORDS)
    return {term: sound for term, sound in sounds if sound}


def namesakes(names: dict[int, str], tokens: Tokens, token_terms: Ints, text_languages: Ints) -> dict[int, int]:
    """Maps a name's term to that of a name in another language that sounds the same.

    Only the commonest name of a sound in each language is mapped, so no two words of one language become one.
    """
    lengths = np.diff(tokens.offsets)
    texts = np.repeat(np.arange(len(lengths)), lengths)
    # A few texts in another script are too few to be modelled apart, but are in another language all the same.
    in_cyrillic = np.bincount(texts, tokens.codes[tokens.starts] >> 8 == 4, len(lengths)) > lengths / 3
    present, groups = np.unique(2 * text_languages + in_cyrillic, return_inverse=True)
    if len(present) < 2 or not names:
        return {}
    size = int(token_terms.max()) + 1
    uses = np.bincount(token_terms * len(present) + groups[texts], minlength=size * len(present)).reshape(size, -1)
    homes, totals = uses.argmax(axis=1).tolist(), uses.sum(axis=1).tolist()
    by_sound: dict[str, dict[int, int]] = defaultdict(dict)
    for term in sorted(names, key=lambda term: -totals[term]):
        by_sound[names[term]].setdefault(homes[term], term)
    return {term: first for first, *others in map(dict.values, by_sound.values()) for term in others}


def names_table(names: dict[int, str], words: Sequence[str], numbers: Ints) -> Hashes:
    """For `find_name`: from a sound and a script to the lowest of the `numbers` that their names have."""
    terms = sorted(names, key=numbers.__getitem__)
    keys = [_name_key(names[term], is_cyrillic(words[term])) for term in terms]
    return make_table(np.array(keys, np.uint64), numbers[terms])
