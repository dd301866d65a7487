"""The Python API: one interface, over a data folder or a running server."""
