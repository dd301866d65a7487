"""Trains Doc2Vec (PV-DBOW; Le and Mikolov, 2014) and derives from it one vector for each term."""

from collections.abc import Callable, Sequence

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.doc2vec import Doc2Vec, TaggedDocument

from nearkin_engine.numeric.arrays import Array, Floats
from nearkin_engine.numeric.parallel import cores
from nearkin_engine.options import BuildOptions

_LONGEST_DOCUMENT = 10_000
"""gensim ignores the tokens beyond this, so a longer document is given in chunks that share its tag."""
_SINGLE_THREAD_TOKENS = 500_000


def threads_for(tokens: int) -> int:
    """For a small corpus one thread is quick enough, and gives the same model each time."""
    return cores() if tokens > _SINGLE_THREAD_TOKENS else 1


class _Epochs(CallbackAny2Vec):  # type: ignore[misc]
    def __init__(self, epochs: int, progress: Callable[[float], None]) -> None:
        self._done, self._epochs, self._progress = 0, epochs, progress

    def on_epoch_end(self, model: Doc2Vec) -> None:
        self._done += 1
        self._progress(self._done / self._epochs)


def train_output_weights(
    documents: Sequence[Array],
    terms: int,
    size: int,
    epochs: int,
    options: BuildOptions,
    progress: Callable[[float], None],
) -> Floats:
    """The network's output weights, (terms, size). Each document is an array of term numbers."""
    names = np.array([str(term) for term in range(terms)], object)
    chunks = [
        TaggedDocument(names[document[start : start + _LONGEST_DOCUMENT]].tolist(), [tag])
        for tag, document in enumerate(documents)
        for start in range(0, len(document), _LONGEST_DOCUMENT)
    ]
    weights = np.zeros((terms, size), np.float32)
    if chunks:
        model = Doc2Vec(
            chunks,
            dm=0,
            vector_size=size,
            epochs=epochs,
            dbow_words=int(options.train_words),
            window=options.window,
            alpha=0.075,
            sample=1e-4,
            min_count=1,
            seed=options.seed,
            workers=threads_for(sum(map(len, documents))),
            callbacks=[_Epochs(epochs, progress)],
        )
        weights[list(map(int, model.wv.index_to_key))] = model.syn1neg
    return weights


def term_vectors(weights: Floats, mass: Array, whitening: float) -> Floats:
    """Term vectors whose weighted sum stands in for `infer_vector`.

    The output weights are centred by each term's share of the corpus's TF-IDF `mass`, and partly whitened.
    """
    share = mass / max(mass.sum(), 1e-12)
    centred = weights - share @ weights
    variances, axes = np.linalg.eigh((centred * share[:, None]).T @ centred)
    variances = np.maximum(variances, max(variances.max() * 1e-4, 1e-20))
    return np.asarray(centred @ (axes * variances**-whitening), np.float32)
