"""A reader for each file format. Each gives tables, and `detection` chooses among them."""
