"""What a build of format 1 lacks, made up for when it is loaded."""

from dataclasses import replace

from nearkin_engine.model.model import Model
from nearkin_engine.retrieval.local import LocalSegment
from nearkin_engine.segments.fields import FieldIndex
from nearkin_engine.segments.languages import with_languages


def with_row_languages(segment: LocalSegment, model: Model) -> LocalSegment:
    """Each row gets the language that the model encoded it in, which its features tell."""
    choices = model.encoder.votes(segment.rows.vectors)
    fields = with_languages(segment.rows.fields, list(model.analyser.languages), choices)
    return replace(segment, rows=replace(segment.rows, fields=fields), field_index=FieldIndex.of(fields))
