"""What an analyzer prints for a list of words: `lt-proc`, `hfst-lookup`, `flookup` and the like."""
