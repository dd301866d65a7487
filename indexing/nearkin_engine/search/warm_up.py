"""Loads the kernels, or compiles them on a first run, so that no query waits for that."""

import numpy as np

from nearkin_engine.ann.cells import Cells
from nearkin_engine.clusters.assignment import strongest
from nearkin_engine.numeric.bits import among, uniform
from nearkin_engine.records import Condition, Record
from nearkin_engine.results import Query
from nearkin_engine.search.searcher import Searcher
from nearkin_engine.segments.selection import Selection
from nearkin_engine.text import counting
from nearkin_engine.text.boilerplate import Boilerplate
from nearkin_engine.text.sentences import sentences_of, utf8_of


def warm_up() -> None:
    searcher = Searcher(None)
    text = "their warm kernels " * 20
    searcher.apply([Record(id, change, "", text, {"n": [1.0]}) for change, id in enumerate("abc", 1)])
    searcher.apply([Record("b", 4, "", text, answer="Compile each kernel once")])
    searcher.search(Query(text="thier kernels", conditions=(Condition("n", any_value=True),))).passages([text])
    searcher.search(Query(text="Кернел"))
    searcher.search(Query(text="warm", collapse=True, explain=True)).passages([text])
    # What only a trained model or a build's segment calls.
    model = searcher.snapshot.model
    Boilerplate.of(sentences_of(text)[1]).spans_in(utf8_of(text))
    analysis, vector = model.encode_query(("", text))
    counting.trigrams_of(model.analyser, analysis.tokens, analysis.terms)
    model.encoder.votes(vector)
    strongest(vector.floats(), model.clusters.rule)
    Cells(vector, np.arange(2)).propose(vector, 1, Selection(None, 1))
    segment = searcher.snapshot.fresh[0]
    segment.top(vector._replace(scales=np.ones_like(vector.scales)), 1, segment.select(()), np.arange(0), None)
    among(uniform(1, True), np.arange(1))
