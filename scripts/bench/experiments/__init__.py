"""The experiments that train models, behind docs/experiments.md."""
