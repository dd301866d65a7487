"""The engine: text analysis, encoders, indexes, clusters, the build format and search over it."""
