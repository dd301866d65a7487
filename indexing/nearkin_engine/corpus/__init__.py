"""Reading and sampling a collection's documents."""
