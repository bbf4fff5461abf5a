"""Index terms for search. docs/search.md shows them at work."""

from morphpiece.search.dictionaries import stem_dictionary
from morphpiece.search.fts5 import fts5_query, fts5_tokenizer
from morphpiece.search.terms import Terms
from morphpiece.search.words import Words

__all__ = ["Terms", "Words", "fts5_query", "fts5_tokenizer", "stem_dictionary"]
