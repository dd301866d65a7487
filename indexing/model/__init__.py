"""The model that turns terms into vectors, and its training."""
