"""Searchers that follow the database."""
