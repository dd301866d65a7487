"""The experiments' findings for people: as sentences and tables, and as one HTML file."""
