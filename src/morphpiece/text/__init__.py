"""Letters, words and morphemes as they are written: what every route needs to know of text."""
