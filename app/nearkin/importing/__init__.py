"""Bringing files into a collection."""
