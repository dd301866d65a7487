"""Top-k search within one local segment, approximate and exact."""
