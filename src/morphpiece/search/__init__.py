"""Index terms for search."""
