"""Speed, measured beside peers in one run. docs/performance.md has the commands and the results."""
