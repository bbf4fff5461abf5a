"""Which lexeme each word belongs to, and how frequent it is."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from morphpiece.core.letters import caseless
from morphpiece.table.grammar.paradigms import Lexeme, Paradigms


@dataclass
class Lexemes:
    paradigms: Paradigms
    readings: dict[str, Lexeme] = field(default_factory=dict)
    frequencies: dict[str, float] = field(default_factory=dict)
    """Of each word in `readings`, as it is cased there."""

    def add(self, word: str, lexeme: Lexeme, frequency: float) -> None:
        self.readings[word] = lexeme
        self.frequencies[word] = frequency

    def families(self) -> dict[Lexeme, float]:
        """Each lexeme's frequency, summed over its forms."""
        total: defaultdict[Lexeme, float] = defaultdict(float)
        for word, lexeme in self.readings.items():
            total[lexeme] += self.frequencies[word]
        return dict(total)

    def unknown(self, frequencies: Mapping[str, float]) -> dict[str, float]:
        """The folded words that have no reading in any spelling."""
        known = set(map(caseless, self.readings))
        return {word: share for word, share in frequencies.items() if word not in known}
