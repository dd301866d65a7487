"""Refuses build options that no collection could be built with. It imports nothing heavy, so a request can call it."""

import os
from importlib.util import find_spec

from nearkin_engine.errors import InvalidOptionError, MissingExtraError
from nearkin_engine.options import BuildOptions

_ISO_639_1 = """
aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de dv dz ee el en eo es et
eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk
kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny
oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk
tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu
"""
LANGUAGES = frozenset(_ISO_639_1.split())


def check_options(options: BuildOptions) -> None:
    """`options` are all of a build's: those that the collection remembers, with the new ones over them."""
    if options.language != "auto" and options.language not in LANGUAGES:
        raise InvalidOptionError(
            f"There is no language {options.language!r}. Give auto, or an ISO 639-1 code such as en, ru or lt."
        )
    if options.pretrained_weight and not options.encoder:
        raise InvalidOptionError("The pretrained channel has a weight but no model. Pass --encoder.")
    pretrained = options.pretrained_weight if options.encoder else 0
    if options.dense_weight == options.lexical_weight == options.subword_weight == pretrained == 0:
        raise InvalidOptionError("The channels' weights are all zero. Give at least one of them a weight.")
    if options.normalizer == "mystem":
        check_mystem(options.mystem_binary)
    if options.encoder and not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise MissingExtraError("--encoder", "pretrained")


def check_mystem(binary: str | None) -> None:
    if not binary or not os.path.isfile(binary) or not os.access(binary, os.X_OK):
        problem = f"{binary} is not a program that can be run" if binary else "none was named"
        raise InvalidOptionError(
            f"The mystem normaliser needs Yandex's mystem program, which nearkin never downloads, and {problem}. "
            "Pass --mystem-binary PATH, or use --normalizer lemma."
        )
