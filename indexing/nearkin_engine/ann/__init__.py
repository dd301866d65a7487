"""Approximate nearest-neighbour indexes over the dense part of the vectors. They only propose candidates."""

from importlib import import_module

from nearkin_engine.ann.index import Index

_BACK_ENDS = {
    "cells": ("cells", "Cells"),
    "hnsw": ("faiss_index", "HnswIndex"),
    "ivf": ("faiss_index", "IvfIndex"),
    "nmslib": ("nmslib_index", "NmslibIndex"),
}
_LARGEST_SCANNED = 4000


def choose(name: str, documents: int) -> str:
    if name == "auto":
        return "exact" if documents <= _LARGEST_SCANNED else "cells"
    return name


def back_end(name: str) -> type[Index] | None:
    """None for "exact", which needs no index: the segment scans its rows."""
    if name == "exact":
        return None
    module, kind = _BACK_ENDS[name]
    index: type[Index] = getattr(import_module(f"{__name__}.{module}"), kind)
    return index
