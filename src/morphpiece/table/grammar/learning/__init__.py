"""Learning a grammar from lemmas and their forms."""
