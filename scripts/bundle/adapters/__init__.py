"""Adapters turn a package's data into rows, frequencies or text. Recipes name them."""
