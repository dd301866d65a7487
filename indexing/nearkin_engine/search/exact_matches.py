"""Matches that are sure whatever their score: a document's id, a code, a rare word, or every word of a few."""

import re
from math import log

import numpy as np

from nearkin_engine.model.channels import ANSWER_SLOT
from nearkin_engine.model.model import EncodedQuery
from nearkin_engine.results import Hit, Query, Reasons
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.search.snapshot import Snapshot
from nearkin_engine.text.features import UNKNOWN, UNKNOWN_TRIGRAM
from nearkin_engine.vectors.added import feature_in
from nearkin_engine.vectors.vectors import SCORE_UNIT

_SURE = 0.8
"""The confidence of a hit that holds all of a query's telling words. One that holds half of their weight gets 0.5."""
_DOUBTFUL = 0.6
_NO_WORD_SHARED = 0.87
"""Lowers a doubtful confidence that rests on stop words and parts of words alone."""
_FOREIGN_STRENGTH = 0.4
"""Stands in for the query's strength, which its words cannot show in a language other than the hit's."""
_RARE_USES = 5
_MOST_KEYWORDS = 3
_LONGEST_REFERENCE = 300
# "#1001", "Ticket#T-1001" and "[ticket T-1001]", but not "error 404".
_REFERENCE = re.compile(r"[^\w#№]*+(?:[^\W\d]++\W{0,2}?)?(?:[#№] ?(\w[\w.:/-]*+)|\b([^\W\d]++[-_]?\d[\w-]*+))\W*+")


def named_hit(snapshot: Snapshot, query: Query) -> Hit | None:
    """The document whose id the query is, with a score of 1, if the query's filter allows it."""
    text = (query.text or query.title)[:_LONGEST_REFERENCE].strip()
    if query.stored_id or (query.text and query.title) or not text or text.count(" ") > 2:
        return None
    names = [text] if " " not in text else []
    if reference := _REFERENCE.fullmatch(text):
        name = (reference[1] or reference[2]).rstrip(".:")
        names += [name, name.upper()]
    for name in dict.fromkeys(names):
        if name not in query.excluded and (row := snapshot.row_of(name)):
            known = snapshot.model.encoder.known_features
            if not query.conditions or LocalSegment.of(row, known).count(query.conditions):
                (hit,) = row.hits(np.zeros(1, np.int64), np.array([SCORE_UNIT]))
                hit.reasons = Reasons({"lexical": 1.0}, {name: 1.0}) if query.explain else None
                return hit
    return None


def confidence_of(snapshot: Snapshot, query: EncodedQuery, best: Hit) -> float:
    """The model's confidence or, if that is more, what the best hit earns by holding the query's telling words.

    A score cannot show those: one code in a long document is a small part of it.
    """
    is_foreign = query.crossing and query.crossing.is_foreign(best.language)
    confidence = snapshot.model.confidence(
        best.score, query.length, _FOREIGN_STRENGTH if is_foreign else query.strength
    )
    if confidence < (_SURE if query.length <= _MOST_KEYWORDS + 1 else _DOUBTFUL):
        shares, telling = _terms_of(snapshot, query)
        is_keywords = 0 < len(shares) == query.length <= _MOST_KEYWORDS
        may_rise = is_keywords or sum(shares[term] for term in telling) > confidence
        may_fall = 0.4 < confidence < 0.5 / _NO_WORD_SHARED and shares and not query.vector.pretrained.size
        if may_rise or may_fall:
            features = set(snapshot.features_of(best.id).tolist())
            held = {
                term
                for term in shares
                if term in features or (term >= UNKNOWN and feature_in(ANSWER_SLOT, term) in features)
            }
            if may_fall and not held:
                return round(confidence * _NO_WORD_SHARED, 4)
            # Keywords tell together, however common each one is.
            share = 1 if is_keywords and held == shares.keys() else sum(shares[term] for term in held & telling)
            confidence = max(confidence, min(share, 0.5 + (_SURE - 0.5) * (2 * share - 1)))
    return round(confidence, 4)


def _terms_of(snapshot: Snapshot, query: EncodedQuery) -> tuple[dict[int, float], set[int]]:
    """Each term's share of their weight, stop words aside; and those among them that are codes, rare or new."""
    encoder, vector = snapshot.model.encoder, query.vector
    analyser, stop_terms = encoder.analyser, encoder.stop_terms
    first_trigram, energies = analyser.first_trigram, {}
    for term, weight in zip(vector.features.tolist(), vector.weights.tolist(), strict=True):
        # The terms come first.
        if first_trigram <= term < UNKNOWN or term >= UNKNOWN_TRIGRAM:
            break
        if term not in stop_terms:
            energies[term] = weight**2
    total, rare = sum(energies.values()), encoder.surprises[1] - 1 - log(_RARE_USES)
    telling = {term for term in energies if term >= analyser.first_code or analyser.rarity[term] >= rare}
    return {term: energy / total for term, energy in energies.items()}, telling
