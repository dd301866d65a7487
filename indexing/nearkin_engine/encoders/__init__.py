"""The encoders that turn terms into vectors, and their training."""
