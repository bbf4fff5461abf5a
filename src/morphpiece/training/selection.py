"""Choosing the tokens: a floor, affixes, characters, whole words, stems, and then merges.

People publish tokenizers, so nothing that a corpus shows only once becomes a token, unless the
table has it or it is one character.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from heapq import nsmallest
from itertools import chain, islice
from typing import NamedTuple

from morphpiece.core.encoder import is_splittable
from morphpiece.core.fallback import cutting_places
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.pretokenize import CLINGING, COMBINING, JOINER, LETTER, Unit
from morphpiece.core.routing import Reading
from morphpiece.core.vocabulary import (
    BYTES,
    JOINT,
    NO_SPACE,
    SPACE,
    SURROGATE,
    VARIANT,
    Kind,
    Token,
)
from morphpiece.errors import MorphPieceError
from morphpiece.io.progress import track
from morphpiece.training.alphabet import (
    capitals,
    count_characters,
    count_clusters,
    digit_sets,
    first_floor,
    jamo,
    likely_clusters,
    precomposed,
    second_floor,
)
from morphpiece.training.counting import Counts
from morphpiece.training.fallback import learn_merges, learn_pieces, token_costs
from morphpiece.training.morphology import morpheme_token
from morphpiece.training.options import Options
from morphpiece.training.spacing import wanted_ties

_LARGE_TABLE = 20_000
_LEAST_AFFIX_WORDS = 5
_COMMON_AFFIX_SHARE = 1e-4  # an affix of few words needs an id all the same, if those are common
_SHARE_OF_NON_WORDS = 0.03
_SHARE_OF_LIKELY_CLUSTERS = 0.25
_LIKELY_FOR_EACH_RARE = 4
_STEM_RANK = 0.7
"""A stem gets an id if it ranks, among all units, within this share of the free ids."""


def fixed_tokens(options: Options, casings: int) -> list[Token]:
    """The tokens that every tokenizer with these options has. They come first."""
    numbers = ["" if at == 0 else str(at + 1) for at in range(casings)]
    widths = (1, 2, 3) if options.digits in ("r2l", "l2r") else (1,)
    tokens = [
        *(JOINT, VARIANT, NO_SPACE, SURROGATE),
        *(Token(Kind.CASE, f"<{name}{number}>") for number in numbers for name in ("cap", "caps")),
        *BYTES,
        *(SPACE, Token(Kind.SPACES, "\n")),
        *(Token(Kind.DIGITS, f"{n:0{width}}") for width in widths for n in range(10**width)),
    ]
    specials = [Token(Kind.SPECIAL, name) for name in options.special_tokens]
    check_names(specials, tokens)
    if options.vocab_size < (needed := len(specials) + len(tokens)):
        raise MorphPieceError(
            f"vocab_size {options.vocab_size} is too small: special tokens, markers, bytes and "
            f"digits alone take {needed} ids; give {needed} or more"
        )
    return specials + tokens


def check_names(specials: Iterable[Token], tokens: Iterable[Token]) -> None:
    names = {token.name for token in tokens if token.kind is not Kind.SPECIAL}
    for special in specials:
        if special.name in names:
            raise MorphPieceError(
                f"the special token {special.name!r} is printed like an ordinary token; "
                f"name it '<|{special.name.strip('<>#')}|>'"
            )


class _Selection:
    def __init__(self, size: int) -> None:
        self.size = size
        self.tokens: dict[Token, None] = {}

    @property
    def room(self) -> int:
        return self.size - len(self.tokens)

    def take(self, tokens: Iterable[Token], share: float = 1.0, keep_free: int = 0) -> list[Token]:
        """Add the first new tokens, up to a share of the ids that are left."""
        new = (
            token
            for token in tokens
            if token not in self.tokens and (not token.tied or Token(*token[:2]) in self.tokens)
        )
        taken = []
        for token in islice(new, max(0, int(self.room * share) - keep_free)):
            self.tokens[token] = None
            taken.append(token)
        return taken


class Choice(NamedTuple):
    tokens: list[Token]
    """In the order of their ids."""
    whole: list[Token]
    costs: dict[Token, int] | None


def select_tokens(
    model: Model,
    counts: Counts,
    readings: dict[Unit, Reading],
    elisions: list[Token],
    options: Options,
) -> Choice:
    units, chosen = counts.units, _Selection(options.vocab_size)
    chosen.take(fixed_tokens(options, len(model.morphology.casings)))

    def unclaimed(tokens: Iterable[Token]) -> Iterator[Token]:
        """A special token may have the name of a token that the corpus does not need."""
        return (token for token in tokens if token.name not in options.special_tokens)

    chosen.take(unclaimed(first_floor()), 1 / 4)
    listed, used = _morpheme_counts(model, units, readings)
    least = _LEAST_AFFIX_WORDS if len(model.morphology.lookup.words) >= _LARGE_TABLE else 1
    morphemes = sorted(listed, key=lambda token: (-used[token], -listed[token], token))
    often = _COMMON_AFFIX_SHARE * units.total()
    affixes = [
        token
        for token in morphemes
        if token.kind is not Kind.STEM
        if listed[token] >= least
        or listed[token] == 0
        or (listed[token] > 1 and used[token] > often)
    ]
    chosen.take(affixes, 1 / 2)
    stems = [token for token in listed if token.kind is Kind.STEM]
    characters = count_characters(units, stems)
    clusters = count_clusters(model.scanner, units, stems)
    alphabet = _ranked(characters + clusters)
    chosen.take((token for token in alphabet if characters[token] > 1 or token in clusters), 1 / 2)
    chosen.take(unclaimed(capitals(characters) + digit_sets(characters)), 1 / 20)
    chosen.take(jamo(characters), 1 / 10)
    chosen.take(precomposed(clusters), _SHARE_OF_LIKELY_CLUSTERS)
    likely = [token for token in likely_clusters(clusters) if token not in clusters]
    chosen.take(likely[: _unseen_clusters(clusters)], _SHARE_OF_LIKELY_CLUSTERS)
    chosen.take(unclaimed(elisions), 1 / 8)
    first_free = len(chosen.tokens)
    chosen.take(unclaimed(second_floor()), 1 / 10)

    def is_public(token: Token, count: int) -> bool:
        is_listed = token in listed or token.text in model.morphology.lookup.rows
        return count > 1 or len(token.text) == 1 or is_listed

    words = (u for u in units if u.kind is Kind.STEM and len(u.text) <= MAX_WORD_CHARACTERS)
    public = (word for word in words if is_public(word, units[word]))
    frequent = nsmallest(options.keep_whole, public, key=lambda word: (-units[word], word))
    chosen.take(frequent, 9 / 10)
    whole = [token for token in frequent if token in chosen.tokens]

    demand, ties = _measure_demand(units, readings, set(chosen.tokens)), wanted_ties(counts)
    clitics = {u: n for u, n in demand.uncovered.items() if u.kind is Kind.CLITIC and n > 1}
    ranked = _ranked(demand.stems + demand.uncovered + ties)[: int(chosen.room * _STEM_RANK)]
    wanted = {stem for stem, count in demand.stems.items() if is_public(stem, count)}
    chosen.take(unit for unit in ranked if unit in wanted or unit in clitics)

    # The BPE learns only from what is left: unknown words, and stems too rare for an id.
    left = {
        unit: count
        for unit, count in (demand.uncovered + demand.stems).items()
        if unit not in chosen.tokens and unit.kind is not Kind.CLITIC
    }
    places = partial(cutting_places, model.scanner, tokens=set(chosen.tokens))
    tied = [token for token in unclaimed(ranked) if token in ties and token not in chosen.tokens]
    learned, pieces = [], {}
    if options.fallback == "unigram":
        others = {unit: count for unit, count in left.items() if unit.kind is not Kind.STEM}
        learned += chosen.take(learn_merges(others, places), _SHARE_OF_NON_WORDS)
        pieces = learn_pieces(left, places, chosen.room - len(tied))
        learned += chosen.take(pieces, keep_free=len(tied))
    merges = iter(track(learn_merges(left, places), "Learning merges", chosen.room))
    learned += chosen.take(merges, keep_free=len(tied))
    chosen.take(tied)
    learned += chosen.take(merges)
    floor = unclaimed(chain(first_floor(), elisions, second_floor()))
    chosen.take(chain(alphabet, _ranked(clitics), affixes, morphemes, floor, likely))
    tokens = list(dict.fromkeys([*islice(chosen.tokens, first_free), *learned, *chosen.tokens]))
    costs = token_costs(tokens, pieces) if options.fallback == "unigram" else None
    return Choice(tokens, whole, costs)


def _unseen_clusters(clusters: Counter[Token]) -> int:
    """How many to provide for. The more were seen only once or twice, the more are yet to come."""
    return _LIKELY_FOR_EACH_RARE * sum(count <= 2 for count in clusters.values())


def _ranked(counts: Mapping[Token, int]) -> list[Token]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)


def _morpheme_counts(
    model: Model, units: Counter[Unit], readings: dict[Unit, Reading]
) -> tuple[dict[Token, int], Counter[Token]]:
    """For each morpheme that a word can hold: its words in the table, and in the corpus."""
    lookup = model.morphology.lookup
    in_table = Counter(lookup.entries.values)
    listed = {
        morpheme_token(name): in_table[at]
        for at, name in enumerate(lookup.morphemes.texts)
        if _is_spelled_as_word(model.scanner.classes(name.strip("#")))
    }
    used: Counter[str] = Counter()
    for unit, reading in readings.items():
        for name in reading.morphemes:
            used[name] += units[unit]
    return listed, Counter({morpheme_token(name): count for name, count in used.items()})


def _is_spelled_as_word(classes: str) -> bool:
    has_letter = LETTER in classes or COMBINING in classes
    return has_letter and not classes.strip(LETTER + CLINGING + JOINER)


@dataclass
class _Demand:
    stems: Counter[Token] = field(default_factory=Counter)
    """Stems of split words, and the roots that morphology knows, as they are written."""
    uncovered: Counter[Unit] = field(default_factory=Counter)


def _measure_demand(
    units: Counter[Unit], readings: dict[Unit, Reading], given: set[Token]
) -> _Demand:
    """`given` are the tokens that have ids already: affixes, whole words and the like."""
    demand, token_of = _Demand(), cache(morpheme_token)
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
