"""Training: everything that turns tables and corpora into a model."""
