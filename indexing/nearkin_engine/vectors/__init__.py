"""The vector that stands for a text, and the weighting that makes it."""
