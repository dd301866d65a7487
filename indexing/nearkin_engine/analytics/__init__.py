"""What is computed over many documents at once, on request."""
