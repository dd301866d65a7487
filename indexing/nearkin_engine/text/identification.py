"""Names the language of one text, by its script, its function words and its letters.

It needs no model, so that a worker can label a new document at once. The lists are model-written.
"""

import unicodedata
from bisect import bisect
from collections import defaultdict

from nearkin_engine.text.languages import CYRILLIC, excerpts
from nearkin_engine.text.stop_words import STOP_WORDS

_FUNCTION_WORDS = {
    "bg": "аз ако беше във дали като който която може много моля не се са си със това този тук ще че",
    "cs": "ale ani byl co dobrý jak jako je jsem jsme jsou když která který mám na nebo nelze není pro prosím se že",
    "de": "aber auch auf bei bitte das dem der die ein eine für ich ist kann mein meine mit nach nicht sich und wir zu",
    "es": "al como con de del el en es está la las los mi muy no para pero por puedo que se su tengo un una y",
    "et": "aga ei et ja ka kas kuidas kui ma mida minu mis ning oli oma on palun saa see siis tere või",
    "fi": "ei että hei ja joka kanssa kuin kun minulla minun miten mutta myös oli on ovat se tämä toimi voi",
    "fr": "au avec bonjour ce dans de des du elle en est et il je la le les mon ne nous pas plus pour que qui un une",
    "it": "che ci con del della di gli ho il in la le mi mio nel non per più posso si sono un una è",
    "lv": "ar arī bet bija es ir ja jūs ka kas kā labdien lai lūdzu man mans nav nevar nevaru no par pēc tas un uz vai",
    "nl": "aan bij dat de een en het ik is kan maar met mijn naar niet nog ook op te van voor wordt zijn",
    "pl": "ale czy dla do dzień jak jest mam mnie mogę moje mój na nie od po proszę przez się to w z że",
    "pt": "ao com consigo da de do dos em está foi mais meu minha na no não os para por que se um uma",
    "sv": "att av den det ett för har inte jag kan med men min och om på som till är",
    "tr": "ama ben bir bu çok da daha de değil gibi için ile lütfen merhaba nasıl olarak var ve yok",
    "uk": "або але будь вже від для до з за коли мене можу мій на не немає та також у це що як є і",
}
_LETTERS = {
    "cs": "čěřšůž", "de": "äöüß", "es": "ñ¿¡", "et": "äõöü", "fi": "äö", "fr": "çèêœ", "it": "ìòù",
    "lt": "ąčęėįšųūž", "lv": "āčēģīķļņšūž", "pl": "ąćęłńśźż", "pt": "ãçõ", "ru": "ыэё", "sv": "åäö",
    "tr": "çğıöşü", "uk": "іїєґ",
}  # fmt: skip
_SCRIPTS = {
    0x0: "en", 0x370: "el", 0x400: "ru", 0x530: "hy", 0x590: "he", 0x600: "ar", 0x700: "", 0x900: "hi", 0x980: "bn",
    0xA00: "", 0xB80: "ta", 0xC00: "", 0xE00: "th", 0xE80: "lo", 0xF00: "", 0x1000: "my", 0x10A0: "ka", 0x1100: "",
    0x1780: "km", 0x1800: "", 0x1E00: "en", 0x1F00: "", 0x3040: "zh", 0xA000: "", 0xAC00: "ko", 0xD7B0: "",
}  # fmt: skip
"""From each code point on, the commonest language of that script, which also stands for the script."""
_EDGES, _USUAL = list(_SCRIPTS), list(_SCRIPTS.values())
_SCRIPT_OF = {language: language for language in _USUAL} | dict.fromkeys(CYRILLIC, "ru")
_SCRIPT_OF |= {"ja": "zh", "fa": "ar", "ur": "ar", "ps": "ar", "ug": "ar", "mr": "hi", "ne": "hi", "sa": "hi"}
_KANA = frozenset(map(chr, range(0x3041, 0x30FB)))
_LATIN_SHARE = 0.4
"""Product names and error messages are in Latin letters whatever the writer's language, so those count for less."""
_PUNCTUATION = ".,:;!?()\"'«»„“”"
_SCRIPT_SAMPLE = 40


def _clues() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    words: dict[str, list[str]] = defaultdict(list)
    letters: dict[str, list[str]] = defaultdict(list)
    for language, own in (STOP_WORDS | {code: text.split() for code, text in _FUNCTION_WORDS.items()}).items():
        # Lithuanian is often typed without its diacritics.
        plain = [unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode() for word in own]
        for word in {*own, *(plain if language == "lt" else ())}:
            words[word].append(language)
        for letter in _LETTERS.get(language, ""):
            letters[letter].append(language)
    return dict(words), dict(letters)


_WORD_CLUES, _LETTER_CLUES = _clues()
_LISTED = (*STOP_WORDS, *_FUNCTION_WORDS)


def identify(text: tuple[str, str], expected: str | None) -> str | None:
    """The two-letter code for a title and a body, or None if they have no letters.

    `expected` is what the collection's model takes the text for. It stands unless the text clearly says otherwise.
    """
    sample = excerpts(text).lower()
    if sample.isascii():
        script, letters = "en" * sample.islower(), set()
    else:
        script, letters = _script_of(sample), set(sample)
    if not script:
        return expected if any(map(str.isalpha, sample)) else None
    if script == "zh":
        return "zh" if _KANA.isdisjoint(letters) else "ja"
    if expected and _SCRIPT_OF.get(expected, "en") != script:
        expected = None
    if script not in ("en", "ru") or (expected and expected not in _LISTED):
        return expected or script
    evidence: dict[str, float] = defaultdict(float)
    for word in _WORD_CLUES.keys() & {word.strip(_PUNCTUATION) for word in sample.split()}:
        for language in _WORD_CLUES[word]:
            evidence[language] += 1 if len(word) > 2 else 0.5
    for letter in _LETTER_CLUES.keys() & letters:
        for language in _LETTER_CLUES[letter]:
            evidence[language] += 1
    rivals = (language for language in _LISTED if language in evidence and (language in CYRILLIC) == (script == "ru"))
    best = max(rivals, key=evidence.__getitem__, default=script)
    if expected:
        return best if evidence[best] > 2 * evidence[expected] + 0.5 else expected
    return best if evidence[best] > evidence[script] + 0.5 else script


def _script_of(sample: str) -> str:
    sizes: dict[str, float] = defaultdict(float)
    for letter in filter(str.isalpha, sample[:: len(sample) // _SCRIPT_SAMPLE + 1]):
        sizes[_USUAL[bisect(_EDGES, ord(letter)) - 1]] += 1
    if "en" in sizes:
        sizes["en"] *= _LATIN_SHARE
    return max(sizes, key=sizes.__getitem__, default="")
