"""From rows to entries. `entries.py` runs the steps."""
