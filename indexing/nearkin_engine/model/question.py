"""Finds the question in a message: the sentences that read like the collection's own documents.

It needs no list of courtesies, so it also works on a wrapping that the collection has never seen.
"""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.encoders.profile import shortness_of
from nearkin_engine.numeric.arrays import Array
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analysis, Text
from nearkin_engine.text.features import UNKNOWN, UNKNOWN_CODE
from nearkin_engine.text.preparation import HABITUAL, QUOTED, Part, Weighted, normalized
from nearkin_engine.text.sentences import sentences_of

IsNew = Callable[[int], bool] | None
"""Tells whether a document that came after the build has a term; None if there is no such document."""

_LEVELS = 1, 0.7, 0.5, 0.35, 0.25, 0.18
"""A sentence's weight is one of these, each 0.7 of the last; below them it is left out of the search."""
_FULL_STRENGTH, FULL_LENGTH = 0.6, 5
"""Beyond these a sentence gains nothing, so that all the sentences of a real description weigh alike."""
_STRENGTH_POWER, _LENGTH_POWER, _LAYOUT_POWER = 3, 3, 1.5
_SHORT = 0.5
_LEAST_SHARPNESS = 0.25
_LONGEST_MAIL = 80
"""In words. A longer query over long documents is an article, and all of it is its subject."""
_STOP = re.compile(r"[.?!] |。")
_LONGEST_MESSAGE = 30_000
"""In characters. Each sentence takes a dense vector, so this bounds the memory."""
_SHORTEST_CODE = 5


def find_question(message: Weighted, encoder: Encoder, is_new: IsNew) -> Weighted:
    """The message with a weight for each sentence, or the same object if it is to be matched as a document is."""
    shortness = shortness_of(encoder.median_words)
    if len(message.text) > _LONGEST_MESSAGE or not (len(encoder.table) and _may_be_wrapped(message, shortness)):
        return message
    # Long documents tell long stories, so what a query quotes of one stays as it is.
    least = QUOTED if shortness >= _SHORT else 1
    sentences = [
        Part(start + first, start + last, weight)
        for start, end, weight in message.parts
        if weight >= least
        for first, last in sentences_of(message.text[start:end])[0]
    ]
    if len(sentences) + bool(message.title) < 2:
        return message
    texts: list[Text] = [("", normalized(message.text[start:end])) for start, end, _ in sentences]
    priors = [sentence.weight for sentence in sentences]
    if message.title:
        texts.append(("", normalized(message.title)))
        priors.append(1)
    analysis = encoder.analyser.analyse(texts)
    # A few sentences on one line are likelier to be all question than a message of several lines is.
    sharpness = max(_LEAST_SHARPNESS, shortness**2) * (1 if "\n" in message.text else min(1, len(texts) ** 2 / 25))
    evidence = _evidence(analysis, encoder, is_new, bool(message.title)) * sharpness
    evidence += _LAYOUT_POWER * np.log(priors)
    levels = ((evidence - evidence.max()) / np.log(_LEVELS[1]) + 0.3).astype(int).tolist()
    for number in _with_codes(analysis, encoder, is_new):
        levels[number] = 0 if priors[number] == 1 else levels[number]
    if not any(levels):
        return message
    parts = [
        sentence._replace(weight=_LEVELS[level])
        for sentence, level in zip(sentences, levels, strict=False)
        if level < len(_LEVELS)
    ]
    parts = sorted([*parts, *(part for part in message.parts if HABITUAL < part.weight < least)])
    keeps_title = bool(message.title) and levels[-1] < len(_LEVELS) // 2
    return replace(message, title=message.title * keeps_title, parts=parts, stock_title="")


def _may_be_wrapped(message: Weighted, shortness: float) -> bool:
    """Over short documents, any text of several lines or sentences may be. Over long ones, only a short mail may."""
    if shortness >= _SHORT:
        return "\n" in message.text or len(_STOP.findall(message.text)) > 1
    is_mail = "\n" in message.text and any(part.weight == HABITUAL for part in message.parts)
    return is_mail and "\n>" not in message.text and message.joined(1).count(" ") < _LONGEST_MAIL


def _evidence(analysis: Analysis, encoder: Encoder, is_new: IsNew, titled: bool) -> Array:
    """The log odds, up to a constant, that each text says what is wrong. A title is the last text.

    Three things speak for it: its words point to a subject of the collection, they are usual there, and it is long
    enough to state something.
    """
    analyser, terms, offsets = encoder.analyser, analysis.terms, analysis.tokens.offsets
    usual, unseen = encoder.surprises
    surprises = np.where(terms < UNKNOWN, analyser.rarity.take(terms, mode="clip"), unseen)
    lengths = np.diff(offsets)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    _, strengths = encoder.encode_with_strengths(counting.count(analyser, analysis), np.zeros((len(lengths), 0), "i1"))
    if is_new and (new := [token for token in np.flatnonzero(terms >= UNKNOWN).tolist() if is_new(terms[token])]):
        surprises[new] = usual
        strengths += np.sqrt(np.bincount(owners[new], minlength=len(lengths)) / lengths.clip(1)) * _FULL_STRENGTH
    surprise = np.maximum(usual, np.bincount(owners, surprises, len(lengths)) / lengths.clip(1))
    # A title says much in few words.
    lengths[-1] += 2 * titled
    return np.asarray(
        _STRENGTH_POWER * np.log(np.minimum(strengths, _FULL_STRENGTH) + 0.1)
        + _LENGTH_POWER * np.log(np.minimum(lengths, FULL_LENGTH) + 1)
        - surprise
    )


def _with_codes(analysis: Analysis, encoder: Encoder, is_new: IsNew) -> list[int]:
    """The texts that hold a long code which some document holds too. The dense channel cannot speak for those."""
    terms, tokens = analysis.terms, analysis.tokens
    known = (terms >= encoder.analyser.first_code) & (terms < UNKNOWN)
    (codes,) = ((known | (terms >= UNKNOWN_CODE)) & (tokens.ends - tokens.starts >= _SHORTEST_CODE)).nonzero()
    held = [token for token in codes.tolist() if known[token] or (is_new and is_new(terms[token]))]
    return [int(text) - 1 for text in tokens.offsets.searchsorted(held, "right")]
