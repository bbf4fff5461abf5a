"""Running text as pieces, in the notations that translation toolkits read."""
