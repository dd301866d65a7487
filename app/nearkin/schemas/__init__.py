"""The requests and results of every operation. HTTP, the command line and the Python clients share them."""
