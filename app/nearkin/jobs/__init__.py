"""Build jobs: running one, and starting those that are due."""
