"""Search over a build and the changes since it."""
