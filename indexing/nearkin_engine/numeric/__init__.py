"""Arrays, data structures and the compilation of kernels."""
