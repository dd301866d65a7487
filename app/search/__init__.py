"""Answering queries: filters, searchers that follow the database, and responses."""
