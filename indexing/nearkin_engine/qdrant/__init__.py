"""A build's rows in a Qdrant collection. Only builds made with `--ann qdrant` import this."""
