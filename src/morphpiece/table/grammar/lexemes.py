"""Which lexeme each frequent word belongs to: by a dictionary, then by analogy with it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme, Paradigms

# An ending is usual if this share of the lexemes that end alike are seen with it.
USUAL_SHARE = 0.03
USUAL_COUNT = 20
SHORTEST_BASE = 3
# A word this many times as frequent as all of a lexeme's known forms is not one of them.
MOST_EXCESS = 2.0
# A name has a plural or a genitive too, but seldom.
LEAST_INFLECTED_SHARE = 0.04

Shape = tuple[str, str]
"""A part of speech and a citation ending."""
Frame = tuple[str, str]
"""The letters before and after the base."""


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
        known = {word.casefold() for word in self.readings}
        return {word: share for word, share in frequencies.items() if word not in known}

    def usual_frames(self) -> dict[Shape, list[Frame]]:
        """The letters that regularly stand around a base, in forms other than the lemma."""
        frames: defaultdict[Shape, Counter[Frame]] = defaultdict(Counter)
        for word, lexeme in self.readings.items():
            before, found, after = word.partition(self.paradigms.base(lexeme))
            if found and word != lexeme.lemma and self.paradigms.affixes(word, lexeme):
                frames[self.shape(lexeme)][before, after] += 1
        sizes = Counter(map(self.shape, set(self.readings.values())))
        return {
            shape: sorted(
                frame
                for frame, count in counts.items()
                if count >= max(USUAL_COUNT, USUAL_SHARE * sizes[shape])
            )
            for shape, counts in frames.items()
        }

    def shape(self, lexeme: Lexeme) -> Shape:
        return lexeme.part, self.paradigms.citation(lexeme)

    def forms(self, lexeme: Lexeme, frames: Mapping[Shape, list[Frame]]) -> list[str]:
        base = self.paradigms.base(lexeme)
        usual = frames.get(self.shape(lexeme), ()) if len(base) >= SHORTEST_BASE else ()
        return [before + base + after for before, after in usual]


def add_missing_forms(
    lexicon: Lexemes, unknown: Mapping[str, float], frames: Mapping[Shape, list[Frame]]
) -> None:
    """Read a word as a usual form of a known lexeme, if it is unknown or listed as a bare lemma."""
    families = lexicon.families()
    for lexeme in sorted(families, key=lambda each: (-families[each], each)):
        for word in lexicon.forms(lexeme, frames):
            if word not in lexicon.readings:
                frequency, limit = unknown.get(word.casefold()), MOST_EXCESS * families[lexeme]
            elif lexicon.readings[word] == (word, UNINFLECTED):
                frequency, limit = lexicon.frequencies[word], families[lexeme] / MOST_EXCESS
            else:
                continue
            if frequency and frequency <= limit:
                lexicon.add(word, lexeme, frequency)


def add_missing_lexemes(
    lexicon: Lexemes, unknown: Mapping[str, float], frames: Mapping[Shape, list[Frame]]
) -> None:
    """Take an unknown word for a lemma if its usual forms are unknown words too."""
    taken: set[str] = set()
    proposals = _proposals(lexicon, unknown, frames)
    for lexeme, forms in sorted(proposals, key=lambda each: -len(each[1])):
        words = [lexeme.lemma, *forms]
        if taken.isdisjoint(word.lower() for word in words):
            taken.update(word.lower() for word in words)
            for word in words:
                lexicon.add(word, lexeme, unknown[word.lower()])


def _proposals(
    lexicon: Lexemes, unknown: Mapping[str, float], frames: Mapping[Shape, list[Frame]]
) -> Iterator[tuple[Lexeme, list[str]]]:
    paradigms = lexicon.paradigms
    for word, frequency in unknown.items():
        spellings: Iterable[str] = (word.title(), word) if paradigms.capital_parts else (word,)
        for lexeme in (each for lemma in spellings for each in paradigms.lexemes(lemma)):
            usual = lexicon.forms(lexeme, frames)
            forms = [form for form in usual if form.lower() in unknown]
            inflected = sum(unknown[form.lower()] for form in forms)
            enough = len(forms) >= min(3, 1 + len(usual) // 5)
            if enough and inflected >= LEAST_INFLECTED_SHARE * frequency:
                yield lexeme, forms
