"""What a desk decides from a text: the value of a field, and whether it has been reported before."""
