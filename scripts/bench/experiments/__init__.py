"""The experiments that train models."""
