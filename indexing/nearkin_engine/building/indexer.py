"""Turns a build's rows into its segment, searched as deeply as the recall target needs."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from nearkin_engine import ann
from nearkin_engine.building.efforts import calibrate_efforts, recall_target
from nearkin_engine.building.encoding import Encoding
from nearkin_engine.building.modelling import Progress
from nearkin_engine.options import BuildOptions
from nearkin_engine.records import Record
from nearkin_engine.retrieval.local import Efforts, LocalSegment
from nearkin_engine.segments.rows import Rows
from nearkin_engine.segments.segment import Segment


class BuiltSegment(Segment, Protocol):
    def save(self, folder: Path) -> None: ...


class Indexed(NamedTuple):
    segment: BuiltSegment
    ann: str
    documents: int
    efforts: Efforts | None
    recall: float


Indexer = Callable[[Iterator[Rows], Encoding, Sequence[Record], BuildOptions, Progress], Indexed]
"""Takes the blocks that the encoding yields, and a sample of the documents to calibrate on."""


def index_locally(
    blocks: Iterator[Rows], encoding: Encoding, sample: Sequence[Record], options: BuildOptions, progress: Progress
) -> Indexed:
    parts = list(blocks)
    documents = sum(map(len, parts))
    progress("index", 0)
    name = ann.choose(options.ann, documents)
    segment = LocalSegment.of(_drained(parts), encoding.model.encoder.known_features, name)
    progress("index", 0.5)
    if not segment.index:
        return Indexed(segment, name, documents, None, 1.0)
    target = recall_target(options.recall_target, documents)
    efforts, recall = calibrate_efforts(
        segment, encoding.model, sample, target, lambda x: progress("index", 0.5 + x / 2)
    )
    return Indexed(replace(segment, efforts=efforts), name, documents, efforts, recall)


def _drained(parts: list[Rows]) -> Rows:
    """Joins the parts and lets go of them, so that the rows are never held more than twice."""
    rows = Rows.join(parts)
    parts.clear()
    # glibc keeps freed memory that lies between pieces in use, until it is asked to give it back.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return rows
