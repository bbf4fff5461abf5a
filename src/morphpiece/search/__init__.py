"""Index terms for search. docs/search.md shows them at work."""

from morphpiece.search.terms import Terms

__all__ = ["Terms"]
