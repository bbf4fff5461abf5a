"""Hunspell's spelling dictionaries: a `.dic` file of headwords and a `.aff` file of rules."""
