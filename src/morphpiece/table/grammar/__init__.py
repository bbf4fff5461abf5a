"""Grammars: a grammar.toml, read or learned, splits forms and derives lemmas."""
