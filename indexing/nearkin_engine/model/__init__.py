"""A build's model: its encoder, clusters, confidence and added channels."""
