"""What a build of format 1 lacks, made up for when it is loaded."""

from dataclasses import replace

import numpy as np

from nearkin_engine.model.model import Model
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.segments.fields import FieldIndex
from nearkin_engine.segments.languages import with_languages
from nearkin_engine.text.features import Counts
from nearkin_engine.vectors.weighting import vote


def with_row_languages(segment: LocalSegment, model: Model) -> LocalSegment:
    """Each row gets the language that the model encoded it in, which its features tell."""
    vectors = segment.rows.vectors
    choices = vote(Counts(vectors.offsets, vectors.features, np.zeros(0, np.float32)), model.encoder.affinity)
    fields = with_languages(segment.rows.fields, list(model.analyser.languages), choices)
    return replace(segment, rows=replace(segment.rows, fields=fields), field_index=FieldIndex.of(fields))
