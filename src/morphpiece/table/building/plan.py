"""What a build is given beside its rows."""

from collections.abc import Iterable
from dataclasses import dataclass

from morphpiece.table.building.overrides import Overrides
from morphpiece.table.building.parents import function_words
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.spellings import inner_words
from morphpiece.table.grammar.usage import Usage
from morphpiece.table.sources.frequencies import Frequencies


@dataclass(frozen=True)
class Plan:
    language: str
    usage: Usage
    overrides: Overrides
    grammar: Grammar | None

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
        """`texts` show which words have a capital inside a sentence."""
        usage = Usage(frequencies, inner_words(texts), function_words(language))
        return cls(language, usage, overrides, grammar)
