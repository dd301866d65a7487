"""From a text to its terms: layout, boilerplate, tokens, normalisers, typos, and the passage that matches best."""
