"""From a text to its terms: cleaning, tokens, normalisers, typos, and the passage that matches best."""
