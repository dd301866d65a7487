"""A document: its rules, its dates, and the fields and filters that select it."""
