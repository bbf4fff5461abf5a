"""Rebuilds the bundled tokenizers from the recipes in morphtables/."""
