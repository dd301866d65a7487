"""The stages of making a build. Only the indexer imports these."""
