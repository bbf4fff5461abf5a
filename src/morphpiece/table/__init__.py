"""Morpheme tables: storing, building and checking them."""
