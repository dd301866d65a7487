"""The build format: an immutable folder and its manifest."""
