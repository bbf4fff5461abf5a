"""A language's recipe.toml. docs/building.md describes the format."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bundle.packages import Package
from morphpiece.errors import MorphPieceError
from morphpiece.storage.files import reading


@dataclass(frozen=True)
class Call:
    """A call of `module.function` in bundle.adapters."""

    adapter: str
    options: dict[str, Any] = field(default_factory=dict)
    uses: tuple[str, ...] = ()
    """The sources whose rows the adapter reads."""


@dataclass(frozen=True)
class TableOptions:
    entries: int = 130_000
    stems: int = 50_000
    inner_characters: str | None = None
    sources: list[str] | None = None
    """The sources that the table is built from, best first, if not all in their order."""


@dataclass(frozen=True)
class Recipe:
    folder: Path
    packages: dict[str, Package]
    frequencies: Call | None
    sources: dict[str, Call]
    texts: dict[str, Call]
    table: TableOptions
    training: dict[str, Any]
    text_share: float = 0.1
    """How much the texts weigh in the word counts, against the frequencies."""
    stand_in: str = "a"
    """The word that punctuation is counted around. After a hyphen it must not read as a suffix."""

    @property
    def language(self) -> str:
        """A later build has a folder such as `eng-v2`."""
        return self.folder.name.partition("-")[0]


def read_recipe(folder: Path) -> Recipe:
    """The recipe in `folder`, with the packages that the folder above pins for all."""
    path = folder / "recipe.toml"
    settings = _read_toml(path)
    pins = _read_toml(folder.parent / "packages.toml") | settings.pop("packages", {})
    try:
        frequencies = settings.pop("frequencies", None)
        return Recipe(
            folder,
            packages={name: Package(name, **pin) for name, pin in pins.items()},
            frequencies=_step(**frequencies) if frequencies else None,
            sources={name: _step(**step) for name, step in settings.pop("sources", {}).items()},
            texts={name: _step(**step) for name, step in settings.pop("texts", {}).items()},
            table=TableOptions(**settings.pop("table", {})),
            training=settings.pop("training", {}),
            **settings,
        )
    except TypeError as error:
        raise MorphPieceError(f"{path}: {error}; see docs/building.md") from error


def _step(adapter: str, uses: tuple[str, ...] = (), **options: Any) -> Call:
    return Call(adapter, options, tuple(uses))


def _read_toml(path: Path) -> dict[str, Any]:
    with reading(path):
        try:
            return tomllib.loads(path.read_text("utf-8"))
        except tomllib.TOMLDecodeError as error:
            raise MorphPieceError(f"{path}: {error}") from error
