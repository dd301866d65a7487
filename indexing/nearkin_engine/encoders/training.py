"""Trains an encoder on a sample of a collection."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from nearkin_engine.encoders.doc2vec import term_vectors, train_output_weights
from nearkin_engine.encoders.encoder import Encoder
from nearkin_engine.encoders.profile import VECTOR_SIZE, Profile, choose_profile
from nearkin_engine.encoders.smoothing import diffuse, refit
from nearkin_engine.numeric.arrays import Ints, unit_rows
from nearkin_engine.numeric.ragged import take_runs
from nearkin_engine.options import BuildOptions
from nearkin_engine.retrieval.neighbours import nearest_rows
from nearkin_engine.text import counting
from nearkin_engine.text.analyser import Analyser, Text
from nearkin_engine.text.counting import with_trigrams
from nearkin_engine.text.features import Counts
from nearkin_engine.text.vocabulary import Vocabulary, learn_vocabulary, stop_terms
from nearkin_engine.vectors.vectors import Vectors
from nearkin_engine.vectors.weighting import CHANNELS

_FEWEST_DOCUMENTS = 3


@dataclass(frozen=True)
class Trained:
    """An encoder (still without its pretrained model), the settings chosen for it, and the sample's vectors."""

    encoder: Encoder
    profiles: list[Profile]
    vectors: Vectors


def train_encoder(
    texts: Sequence[Text],
    languages: list[str],
    text_languages: Ints,
    pretrained: NDArray[np.int8],
    options: BuildOptions,
    progress: Callable[[float], None],
) -> Trained:
    """`texts` are prepared; `pretrained` holds their pretrained channel, which may have no columns."""
    vocabulary = learn_vocabulary(texts, languages, text_languages, options)
    analyser, sample = vocabulary.analyser, vocabulary.sample
    lengths = np.diff(sample.tokens.offsets)
    members = [np.flatnonzero(text_languages == number) for number in range(len(languages))]
    titled = np.array([bool(title and body) for title, body in texts])
    profiles = []
    for language, rows in zip(languages, members, strict=True):
        sizes = len(rows), int(lengths[rows].sum()), float(np.median(lengths[rows]))
        profiles.append(choose_profile(language, *sizes, float(titled[rows].mean()), options))
    trigrams = 0
    if any(profile.weights["subword"] for profile in profiles):
        analyser, trigrams = with_trigrams(analyser, sample.tokens, sample.terms)
    counts = counting.count(analyser, sample)
    parts = [Counts(*take_runs(rows, *counts)) for rows in members]
    frequencies = np.array([np.bincount(part.features, minlength=analyser.first_trigram + trigrams) for part in parts])

    encoders = []
    for number, (profile, rows) in enumerate(zip(profiles, members, strict=True)):

        def advance(done: float, number: int = number) -> None:
            progress((number + done) / len(languages))

        encoder = _lexical_encoder(analyser, frequencies[number], profile, options)
        if len(rows) >= _FEWEST_DOCUMENTS:
            dense_rows = _dense_rows(vocabulary, frequencies[number], profile, options)
            offsets, terms = take_runs(rows, sample.tokens.offsets, sample.terms)
            documents = [document[document >= 0] for document in np.split(dense_rows[terms], offsets[1:-1])]
            encoder = replace(encoder, dense_rows=dense_rows[None])
            encoder = _with_dense_channel(encoder, documents, parts[number], pretrained[rows], profile, advance)
        encoders.append(encoder)

    starts = np.cumsum([0, *(len(encoder.table) for encoder in encoders)], dtype=np.int32)
    counted = np.array([len(rows) for rows in members])
    shares = np.vstack([frequencies[:, : analyser.first_trigram].T / counted, counted / counted.sum()])
    encoder = Encoder(
        analyser,
        np.log(shares + 1e-5, order="C").astype(np.float32) if len(languages) > 1 else encoders[0].affinity,
        np.vstack([encoder.idf for encoder in encoders]),
        np.vstack(
            [
                np.where(e.dense_rows < 0, e.dense_rows, e.dense_rows + at)
                for e, at in zip(encoders, starts, strict=False)
            ]
        ),
        np.vstack([encoder.table for encoder in encoders]),
        np.vstack([encoder.mix for encoder in encoders]),
        float(np.median(lengths)),
    )
    return Trained(encoder, profiles, encoder.encode(counts, pretrained))


def _lexical_encoder(analyser: Analyser, frequencies: Ints, profile: Profile, options: BuildOptions) -> Encoder:
    """One language's encoder, before it has a dense channel."""
    idf = 1 + np.log((profile.documents + 1) / (np.append(frequencies, [0, 0, 0]) + 1))
    powers = np.full(len(idf), profile.trigram_idf_power)
    powers[: analyser.first_trigram] = powers[-3:-1] = profile.term_idf_power
    return Encoder(
        analyser,
        np.zeros((0, 0), np.float32),
        (idf**powers).astype(np.float32)[None],
        np.full((1, len(frequencies)), -1, np.int32),
        np.zeros((0, options.vector_size or VECTOR_SIZE), np.float32),
        np.array([[profile.weights[channel] for channel in CHANNELS]], np.float32),
    )


def _dense_rows(
    vocabulary: Vocabulary, frequencies: Ints, profile: Profile, options: BuildOptions
) -> NDArray[np.int32]:
    """Each feature's row in the dense table, or -1: the papers' text processing is applied here."""
    analyser = vocabulary.analyser
    codes, terms = analyser.first_code, analyser.first_trigram
    kept = (frequencies >= profile.min_df) & (frequencies <= options.max_df * profile.documents)
    if options.stop_words == "drop":
        kept[stop_terms(analyser, profile.language)] = False
    if options.unknown_words == "drop":
        kept[:terms] &= vocabulary.in_dictionary
    if options.merge_numbers:
        kept[codes:terms] = False
    if not profile.weights["subword"]:
        kept[terms:] = False
    kept[np.argsort(-frequencies[:terms] * kept[:terms], kind="stable")[options.max_terms :]] = False
    dense_rows = np.where(kept, np.cumsum(kept) - 1, -1).astype(np.int32)
    if options.merge_numbers:
        dense_rows[codes:terms] = kept.sum()
    return dense_rows


def _with_dense_channel(
    encoder: Encoder,
    documents: list[NDArray[np.int32]],
    counts: Counts,
    pretrained: NDArray[np.int8],
    profile: Profile,
    progress: Callable[[float], None],
) -> Encoder:
    dense_rows, options = encoder.dense_rows[0], encoder.analyser.options
    rows, size = int(dense_rows.max(initial=-1)) + 1, encoder.table.shape[1]
    if not rows:
        return encoder
    # Sub-words count in the dense channel as far as the texts are short. Doc2Vec itself sees terms only.
    emphasis = np.ones(rows, np.float32)
    trigram_rows = dense_rows[encoder.analyser.first_trigram :]
    trigram_rows = trigram_rows[trigram_rows >= 0]
    emphasis[trigram_rows] = 0
    columns = dense_rows[counts.features]
    (kept,) = (columns >= 0).nonzero()
    units = encoder.units(counts, np.zeros(len(documents), np.int64))
    features = csr_array((units[kept], columns[kept], np.searchsorted(kept, counts.offsets)), (len(documents), rows))

    weights = train_output_weights(documents, rows, size, profile.epochs, options, lambda done: progress(0.7 * done))
    table = term_vectors(weights, features.sum(axis=0) * emphasis, profile.whitening) * emphasis[:, None]
    table /= max(float(np.abs(table).max()), 1e-20)
    neighbours = nearest_rows(
        replace(encoder, table=table).encode(counts, pretrained), profile.neighbours, len(dense_rows)
    )
    progress(0.85)

    targets = diffuse(unit_rows(features @ table), neighbours, profile.smoothing_steps)
    emphasis[trigram_rows] = profile.shortness
    features.data *= emphasis[features.indices]
    return replace(encoder, table=refit(features, targets, 1 + profile.shortness) * emphasis[:, None])
