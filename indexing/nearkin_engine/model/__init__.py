"""A build's model: its encoder, clusters and confidence."""
