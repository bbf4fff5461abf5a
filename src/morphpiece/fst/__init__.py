"""The finite-state route: a weighted transducer between words and their morphemes."""
