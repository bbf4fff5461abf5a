"""Which tokens a corpus asks for, once morphology has had its turn."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from morphpiece.core.encoder import is_splittable
from morphpiece.core.engine import start_engine
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, bare, role_of
from morphpiece.core.pretokenize import Unit
from morphpiece.core.routing import Reading
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.io.progress import track

_KINDS = tuple(Kind)


@dataclass
class Demand:
    stems: Counter[Token] = field(default_factory=Counter)
    """Stems of split words, and the roots that morphology knows, as they are written."""
    uncovered: Counter[Unit] = field(default_factory=Counter)


def morpheme_token(morpheme: str) -> Token:
    return Token(_KINDS[role_of(morpheme)], bare(morpheme))


def read_words(model: Model, units: Counter[Unit]) -> dict[Unit, Reading]:
    engine = start_engine(model)
    words = [unit for unit in units if unit.kind is Kind.STEM]
    fields = ((unit, engine.read(unit.text)) for unit in track(words, "Analysing words"))
    return {unit: Reading(*found) for unit, found in fields if found}


def most_frequent_words(units: Counter[Unit], number: int) -> list[Token]:
    words = (u for u in units if u.kind is Kind.STEM and len(u.text) <= MAX_WORD_CHARACTERS)
    return sorted(words, key=lambda unit: (-units[unit], unit))[:number]


def measure_demand(
    units: Counter[Unit], readings: dict[Unit, Reading], given: set[Token]
) -> Demand:
    """`given` are the tokens that have ids already: affixes, whole words and the like."""
    demand, token_of = Demand(), cache(morpheme_token)
    for unit, count in units.items():
        if unit in given:
            continue
        reading = readings.get(unit)
        tokens = list(map(token_of, reading.morphemes)) if reading else []
        if len(tokens) == 1:
            demand.stems[unit] += count
        elif (
            reading
            and is_splittable(reading)
            and all(token in given or token.kind is Kind.STEM for token in tokens)
        ):
            for token in tokens:
                if token not in given:
                    demand.stems[token] += count
        else:
            demand.uncovered[unit] += count
    return demand
