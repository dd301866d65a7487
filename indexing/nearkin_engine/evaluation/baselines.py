"""The methods that the papers compare: bag-of-words TF-IDF, LSA, and Doc2Vec as published."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unittest.mock import patch
from zlib import crc32

import numpy as np
from gensim.models import doc2vec, keyedvectors
from pydantic import BaseModel
from scipy.sparse import csr_array, issparse, vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd, safe_sparse_dot

from nearkin_engine.encoders.doc2vec import threads_for
from nearkin_engine.evaluation.results import Method
from nearkin_engine.numeric.arrays import Ints, Mask, offsets_of, unit_rows
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.text.analyser import Analysis
from nearkin_engine.text.languages import detect_languages
from nearkin_engine.text.preparation import prepared
from nearkin_engine.text.vocabulary import learn_vocabulary, stop_terms

_MIN_COUNT = 4
_RESTARTS = 3

_seeded_vector = partial(keyedvectors.pseudorandom_weak_vector, hashfxn=lambda text: crc32(text.encode()))
"""`infer_vector` starts from Python's string hash, which differs in each process and would undo the seed."""

Matrix = Any
"""A row of length 1 for each document, dense or sparse."""
_Fitted = tuple[Matrix, Callable[[list[Ints]], Matrix]]
"""The training documents' vectors, and the way to get those of others."""


class Recipe(BaseModel, frozen=True):
    """The settings of Stankevičius and Lukoševičius (2019), with the vocabulary cap that served them best."""

    vector_size: int = 200
    epochs: int = 20
    window: int = 5
    max_terms: int = 40_000


class Terms:
    """The papers' text processing, on the collection's own tokeniser and normaliser.

    Stop words are dropped and the vocabulary is capped. All numbers are one term, which is the last.
    """

    def __init__(self, records: Sequence[Record], options: BuildOptions, recipe: Recipe) -> None:
        texts = prepared(records, options)
        languages, text_languages = detect_languages(texts, options.language)
        vocabulary = learn_vocabulary(texts, languages, text_languages, options)
        self.options, self.recipe = options, recipe
        self._analyser = analyser = vocabulary.analyser
        kept = np.arange(analyser.first_trigram) < analyser.first_code
        for language in languages:
            kept[stop_terms(analyser, language)] = False
        if options.unknown_words == "drop":
            kept &= vocabulary.in_dictionary
        kept &= kept.cumsum() <= recipe.max_terms
        self.count = int(kept.sum()) + 1
        # The extra place stands for every term that the training documents lack.
        self._columns = np.append(np.where(kept, kept.cumsum() - 1, -1), -1)
        self._columns[analyser.first_code : -1] = self.count - 1
        self.rows = {record.change: row for row, record in enumerate(records)}
        self.documents = self._sequences(vocabulary.sample)

    def of(self, records: Sequence[Record]) -> list[Ints]:
        return self._sequences(self._analyser.analyse(prepared(records, self.options)))

    def _sequences(self, analysis: Analysis) -> list[Ints]:
        terms = self._columns[np.minimum(analysis.terms, len(self._columns) - 1)]
        return [document[document >= 0] for document in np.split(terms, analysis.tokens.offsets[1:-1])]


class Baseline:
    """Ranks by cosine and clusters by plain k-means."""

    def __init__(self, method: Method, terms: Terms) -> None:
        self._terms = terms
        self._vectors, self._infer = _METHODS[method](terms)
        self._rows = dict(terms.rows)

    def _encode(self, records: Sequence[Record]) -> Matrix:
        """Inference is slow, so a document's vector is kept."""
        if new := [record for record in records if record.change not in self._rows]:
            self._rows |= {record.change: row for row, record in enumerate(new, len(self._rows))}
            parts = [self._vectors, self._infer(self._terms.of(new))]
            self._vectors = vstack(parts, format="csr") if issparse(self._vectors) else np.vstack(parts)
        return self._vectors[[self._rows[record.change] for record in records]]

    def rank(self, queries: Sequence[Record], allowed: Mask, k: int) -> Ints:
        asked, (rows,) = self._encode(queries), allowed.nonzero()
        documents = self._vectors[rows]
        found = np.full((len(queries), k), -1)
        for start in range(0, len(queries), 200):
            scores = safe_sparse_dot(asked[start : start + 200], documents.T, dense_output=True)
            best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
            matching = np.take_along_axis(scores, best, axis=1) > 0
            found[start : start + 200, : best.shape[1]] = np.where(matching, rows[best], -1)
        return found

    def cluster(self, records: Sequence[Record], count: int, seed: int) -> Ints:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return np.asarray(
                KMeans(count, n_init=_RESTARTS, random_state=seed).fit_predict(self._encode(records)), int
            )


def _tfidf(terms: Terms) -> _Fitted:
    def counts(documents: list[Ints]) -> Matrix:
        columns = np.concatenate(documents).astype(np.int32)
        offsets = offsets_of(list(map(len, documents))).astype(np.int32)
        matrix = csr_array((np.ones(len(columns), np.float32), columns, offsets), (len(documents), terms.count))
        matrix.sum_duplicates()
        return matrix

    weighting = TfidfTransformer(sublinear_tf=True)
    return weighting.fit_transform(counts(terms.documents)), lambda documents: weighting.transform(counts(documents))


def _lsa(terms: Terms) -> _Fitted:
    weights, weigh = _tfidf(terms)
    axes = randomized_svd(weights, terms.recipe.vector_size, n_iter=4, random_state=terms.options.seed)[2].T
    return unit_rows(weights @ axes), lambda documents: unit_rows(weigh(documents) @ axes)


def _doc2vec(terms: Terms, dm: int) -> _Fitted:
    names = np.array([str(term) for term in range(terms.count)], object)
    recipe, tokens = terms.recipe, np.concatenate(terms.documents)
    if not len(tokens):
        return _tfidf(terms)
    model = doc2vec.Doc2Vec(
        [doc2vec.TaggedDocument(names[document].tolist(), [tag]) for tag, document in enumerate(terms.documents)],
        dm=dm,
        vector_size=recipe.vector_size,
        epochs=recipe.epochs,
        window=recipe.window,
        # gensim refuses a corpus in which no word is that frequent.
        min_count=min(_MIN_COUNT, int(np.bincount(tokens).max())),
        seed=terms.options.seed,
        workers=threads_for(len(tokens)),
    )

    def infer(documents: list[Ints]) -> Matrix:
        with patch.object(doc2vec, "pseudorandom_weak_vector", _seeded_vector):
            return unit_rows(np.array([model.infer_vector(names[document].tolist()) for document in documents]))

    return unit_rows(model.dv.vectors), infer


_METHODS: dict[Method, Callable[[Terms], _Fitted]] = {
    "tfidf": _tfidf,
    "lsa": _lsa,
    "dbow": partial(_doc2vec, dm=0),
    "dm": partial(_doc2vec, dm=1),
}
