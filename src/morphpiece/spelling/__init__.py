"""The many spellings of one word: `folding` makes them equal, and `respelling` finds the usual."""
