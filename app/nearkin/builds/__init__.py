"""Where builds are kept, and which one serves."""
