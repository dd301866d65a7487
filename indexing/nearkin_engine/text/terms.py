"""From a word as typed to its term."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from nearkin_engine.options import BuildOptions
from nearkin_engine.text.features import CODE, WORD
from nearkin_engine.text.languages import CYRILLIC
from nearkin_engine.text.look_alikes import CODE_TO_LATIN
from nearkin_engine.text.normalizers import normalizer_for
from nearkin_engine.text.tokens import Folding, fold_characters

_CODE = re.compile(r"\d+$|(?:\D*+\d){3}|.*[./:]")
_VERSION_PREFIX = re.compile(r"^[vV](?=\d+\.)")
_DOTTED_PHONE = re.compile(r"(?:1\.)?\d{3}\.\d{3}\.\d{4}|\d\d(?:\.\d\d){4}")


class Term(NamedTuple):
    key: int
    kind: int
    in_dictionary: bool


def is_cyrillic(word: str) -> bool:
    return "\u0400" <= word[0] <= "\u04ff"


def languages_for(cyrillic: bool, languages: Sequence[str]) -> list[str]:
    """Those of a collection's languages that are written in a word's script, or else the script's usual one."""
    return [language for language in languages if (language in CYRILLIC) == cyrillic] or ["ru" if cyrillic else "en"]


def terms_of(spellings: Sequence[str], language: str, folding: Folding, options: BuildOptions) -> list[Term]:
    spellings = [unicodedata.normalize("NFKC", word.lower() if options.fold_case else word) for word in spellings]
    forms = [fold_characters(word, folding) or word for word in spellings]
    bases = normalizer_for(language, options.normalizer, options.mystem_binary)(spellings, forms)
    terms = []
    for form, base in zip(forms, bases, strict=True):
        if not form.isalpha() and _CODE.match(form):
            terms.append(Term(xxh3_64_intdigest(_plain_code(form).encode()), CODE, True))
        else:
            text = form if not base else base if form.startswith(base) else fold_characters(base, folding)
            terms.append(Term(xxh3_64_intdigest(text.encode()), WORD, base is not None))
    return terms


def _plain_code(form: str) -> str:
    """The one spelling of a code: in Latin look-alikes, with no v before a version and no dots in a phone number."""
    if _DOTTED_PHONE.fullmatch(form):
        return form.replace(".", "")
    return _VERSION_PREFIX.sub("", form).translate(CODE_TO_LATIN)
