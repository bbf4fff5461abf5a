"""Choosing the tokens: affixes, whole words, characters, stems, and merges for the rest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain, islice

from morphpiece.errors import MorphPieceError
from morphpiece.model import Model
from morphpiece.progress import track
from morphpiece.routing import Reading
from morphpiece.text.pretokenize import JOINER, LETTER, Unit, continued
from morphpiece.training.demand import measure_demand, morpheme_token, most_frequent_words
from morphpiece.training.merges import learn_merges
from morphpiece.training.options import Options
from morphpiece.training.unigram import learn_pieces, token_costs
from morphpiece.vocabulary import BYTES, JOINT, NO_SPACE, SPACE, SURROGATE, VARIANT, Kind, Token

_LARGE_TABLE = 20_000
_LEAST_AFFIX_WORDS = 5
_SHARE_OF_NON_WORDS = 0.03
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

    def take(self, tokens: Iterable[Token], share: float = 1.0) -> list[Token]:
        """Add the first new tokens, up to a share of the ids that are left."""
        new = (token for token in tokens if token not in self.tokens)
        taken = []
        for token in islice(new, int(self.room * share)):
            self.tokens[token] = None
            taken.append(token)
        return taken


def select_tokens(
    model: Model, units: Counter[Unit], readings: dict[Unit, Reading], options: Options
) -> tuple[list[Token], list[Token], dict[Token, int] | None]:
    """All tokens in the order of their ids, the words that are kept whole, and unigram costs."""
    chosen = _Selection(options.vocab_size)
    chosen.take(fixed_tokens(options, len(model.morphology.casings)))
    listed, used = _morpheme_counts(model, units, readings)
    least = _LEAST_AFFIX_WORDS if len(model.morphology.lookup.words) >= _LARGE_TABLE else 1
    morphemes = sorted(listed, key=lambda token: (-used[token], -listed[token], token))
    affixes = [
        token
        for token in morphemes
        if token.kind is not Kind.STEM and (listed[token] >= least or listed[token] == 0)
    ]
    chosen.take(affixes, 1 / 2)
    characters = _characters(units, [token for token in listed if token.kind is Kind.STEM])
    chosen.take((token for token in _ranked(characters) if characters[token] > 1), 1 / 2)
    first_free = len(chosen.tokens)

    frequent = most_frequent_words(units, options.keep_whole)
    chosen.take(frequent, 9 / 10)
    whole = [token for token in frequent if token in chosen.tokens]

    demand = measure_demand(units, readings, set(chosen.tokens))
    clitics = Counter({unit: n for unit, n in demand.uncovered.items() if unit.kind is Kind.CLITIC})
    ranked = _ranked(demand.stems + demand.uncovered)[: int(chosen.room * _STEM_RANK)]
    chosen.take(unit for unit in ranked if unit in demand.stems or unit in clitics)
    words = list(chosen.tokens)[first_free:]

    # The BPE learns only from what is left: unknown words, and stems too rare for an id.
    left = demand.uncovered + demand.stems
    left = Counter({u: n for u, n in left.items() if u not in chosen.tokens and u not in clitics})
    learned, pieces = [], {}
    if options.fallback == "unigram":
        others = {unit: count for unit, count in left.items() if unit.kind is not Kind.STEM}
        learned += chosen.take(learn_merges(others), _SHARE_OF_NON_WORDS)
        pieces = learn_pieces(left, chosen.room)
        learned += chosen.take(pieces)
    learned += chosen.take(track(learn_merges(left), "Learning merges", chosen.room))
    spare = chosen.take(chain(_ranked(characters), _ranked(clitics), affixes, morphemes))
    tokens = list(chosen.tokens)[:first_free] + learned + words + spare
    return tokens, whole, token_costs(tokens, pieces) if options.fallback == "unigram" else None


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
    return LETTER in classes and not classes.strip(LETTER + JOINER)


def _characters(units: Counter[Unit], stems: list[Token]) -> Counter[Token]:
    """The characters of the corpus, and those that the table's stems need."""
    firsts: Counter[tuple[Kind, str]] = Counter()
    rests: defaultdict[tuple[Kind, int], list[str]] = defaultdict(list)
    for (kind, text), count in chain(units.items(), ((stem, 2) for stem in stems)):
        if kind is not Kind.CLITIC:
            firsts[kind, text[0]] += count
            rests[continued(kind), count].append(text[1:])
    for (kind, count), texts in rests.items():
        for character, times in Counter("".join(texts)).items():
            firsts[kind, character] += count * times
    return Counter({Token(*token): count for token, count in firsts.items()})
