"""The papers' experiments, on a sample of a collection and apart from its builds."""
