from collections.abc import Iterable
from typing import NamedTuple

from morphpiece.table.building.overrides import Overrides
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.lexicon import Usage
from morphpiece.table.sources.frequencies import Frequencies


class Plan(NamedTuple):
    usage: Usage
    grammar: Grammar | None
    overrides: Overrides

    @classmethod
    def of(
        cls,
        language: str,
        frequencies: Frequencies,
        overrides: Overrides,
        *,
        grammar: Grammar | None,
        texts: Iterable[str] = (),
    ) -> "Plan":
        return cls(Usage.of(language, frequencies, texts), grammar, overrides)
