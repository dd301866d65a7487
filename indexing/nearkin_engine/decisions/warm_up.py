"""Loads the kernels of searches and of predictions, so that no query waits for that."""

import numpy as np

from nearkin_engine.decisions.classifier import SIGNALS, Classifier, Settings, Tables
from nearkin_engine.decisions.detail import detail_of
from nearkin_engine.model.model import Model
from nearkin_engine.numeric.hashtable import make_table
from nearkin_engine.options import BuildOptions
from nearkin_engine.search import warm_up as search


def warm_up() -> None:
    search.warm_up()
    model = Model.blank(BuildOptions())
    empty, ones = make_table(np.arange(0), np.arange(0)), np.ones((SIGNALS + 1, SIGNALS + 1), np.float32)
    tables = Tables(empty, ones[0], ones.astype(np.int8), ones[0], ones[:0], ones[:0], ones, ones, empty)
    classifier = Classifier(Settings(values=list("abcd"), multiple=False, partial=False, ngrams=(4, 4)), tables)
    analysis, vector = model.encode_query(("", "warm kernels"))
    detail_of(vector, model.encoder)
    classifier.likeliest(analysis, vector, model.analyser.folding, 0.0)
    classifier.has_learned_from("a")
