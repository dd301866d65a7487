"""Segments: sets of encoded documents that answer "the best k under this filter"."""
