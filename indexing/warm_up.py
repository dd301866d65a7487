"""Loads the kernels, or compiles them on a first run, so that no query waits for that."""

import numpy as np

from indexing.ann.cells import Cells
from indexing.bits import among, uniform
from indexing.clusters.standing import strongest
from indexing.records import Condition, Record
from indexing.results import Query
from indexing.searcher import Searcher
from indexing.segments.selection import Selection


def warm_up() -> None:
    searcher = Searcher(None)
    text = "their warm kernels " * 20
    searcher.apply([Record(id, change, "", text, {"n": [1.0]}) for change, id in enumerate("abc", 1)])
    searcher.apply([Record("b", 4, "", text)])
    searcher.search(Query(text="thier kernels", conditions=(Condition("n", any_value=True),))).passages([text])
    searcher.search(Query(text="warm", collapse=True, explain=True)).passages([text])
    # What only a trained model or a build's segment calls.
    model = searcher.snapshot.model
    analysis, vector = model.encode_query(("", text))
    model.analyser.trigram_keys(analysis.tokens, analysis.terms)
    strongest(vector.floats(), model.clusters.rule)
    Cells(vector, np.arange(2)).propose(vector, 1, Selection(None, 1))
    segment = searcher.snapshot.fresh[0]
    segment.top(vector._replace(scales=np.ones_like(vector.scales)), 1, segment.select(()), np.arange(0), None)
    among(uniform(1, True), np.arange(1))
