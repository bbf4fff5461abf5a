"""The whole pipeline from one TOML file. docs/recipes.md describes it."""

from morphpiece.recipes.stages import build

__all__ = ["build"]
