"""Reading the frequent words that a dictionary lacks, by analogy with those that it has."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from morphpiece.core.letters import caseless, shared_start
from morphpiece.table.grammar.compounds import Compounds
from morphpiece.table.grammar.lexicon import LISTED_NAME_SHARE, Lexemes, Usage
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme

_SHORTEST_BASE = 3
_MOST_LOST = 4
# The share of lexemes that must have a frame: of all in a class, and of those that end alike.
_USUAL_SHARES, _POSSIBLE_SHARES = (0.03, 0.2), (0.005, 0.01)

# A word this many times as frequent as all of a lexeme's known forms is not one of them.
MOST_EXCESS = 2.0
# A name has a plural or a genitive too, but seldom.
LEAST_INFLECTED_SHARE = 0.04


class Shape(NamedTuple):
    """Lexemes that end alike. `lost` is the end of the base, which a frame spells anew."""

    part: str
    citation: str
    lost: str = ""


class Frame(NamedTuple):
    """The letters around what is kept of the base."""

    before: str
    after: str


class Frames:
    """The ways in which listed lexemes make their forms, to be tried on other lexemes."""

    def __init__(self, lexicon: Lexemes) -> None:
        self._paradigms = paradigms = lexicon.paradigms
        self._counts: defaultdict[Shape, Counter[Frame]] = defaultdict(Counter)
        for word, lexeme in lexicon.readings.items():
            if word != lexeme.lemma and (affixes := paradigms.affixes(word, lexeme)):
                base, before = paradigms.base(lexeme), "".join(affixes.prefixes).replace("#", "")
                shared = shared_start(base, word[len(before) :])
                # A frame that keeps the whole base is counted under its last letter too.
                for kept in (shared, shared - 1) if shared == len(base) else (shared,):
                    if kept > 0 and len(base) - kept <= _MOST_LOST:
                        shape = Shape(lexeme.part, paradigms.citation(lexeme), base[kept:])
                        self._counts[shape][Frame(before, word[len(before) + kept :])] += 1
        self._sizes = Counter(
            shape for lexeme in set(lexicon.readings.values()) for shape, _ in self._shapes(lexeme)
        )
        self._usual = self._seen_with(_USUAL_SHARES, count=20)
        self._possible = self._seen_with(_POSSIBLE_SHARES, count=5)

    def usual_forms(self, lexeme: Lexeme) -> list[str]:
        """Those that many lexemes like this one have."""
        return self._forms(lexeme, self._usual)

    def possible_forms(self, lexeme: Lexeme) -> list[str]:
        """More than the grammar makes, so it must be asked about each."""
        return self._forms(lexeme, self._possible)

    def _forms(self, lexeme: Lexeme, frames: Mapping[Shape, list[Frame]]) -> list[str]:
        forms = (
            before + kept + after
            for shape, kept in self._shapes(lexeme)
            for before, after in frames.get(shape, ())
        )
        return list(dict.fromkeys(forms))

    def _shapes(self, lexeme: Lexeme) -> Iterator[tuple[Shape, str]]:
        """Each shape that the lexeme has, with what it keeps of the base."""
        base, citation = self._paradigms.base(lexeme), self._paradigms.citation(lexeme)
        if len(base) >= _SHORTEST_BASE and self._paradigms.inflects(lexeme):
            for kept in range(len(base), max(0, len(base) - _MOST_LOST - 1), -1):
                yield Shape(lexeme.part, citation, base[kept:]), base[:kept]

    def _seen_with(self, shares: tuple[float, float], *, count: int) -> dict[Shape, list[Frame]]:
        """The frames that so many lexemes of a shape have."""
        return {
            shape: sorted(
                frame
                for frame, seen in counts.items()
                if seen >= max(count, shares[bool(shape.lost)] * self._sizes[shape])
            )
            for shape, counts in self._counts.items()
        }


_Proposal = tuple[Lexeme, list[str]]
"""A lexeme and its forms other than the lemma."""


def add_by_analogy(
    lexicon: Lexemes,
    frames: Frames,
    frequent: Mapping[str, float],
    usage: Usage,
    *,
    doubtful: Iterable[str],
) -> dict[str, float]:
    """Gives the new words that are no one's forms. They are added too, as they may be derived.

    The `doubtful` words are read afresh, since their dictionary may have had the wrong lemma.
    """
    names = _names(lexicon, lexicon.unknown(frequent), usage)
    set_aside = {
        word: lexicon.readings.pop(word)
        for word in sorted(doubtful)
        if caseless(word) in frequent and lexicon.readings[word].part == UNINFLECTED
    }
    _add_forms(lexicon, frames, lexicon.unknown(frequent), names, set_aside)
    compounds = Compounds(lexicon)
    for folded, frequency in lexicon.unknown(frequent).items():
        if folded not in names and (reading := compounds.reading(folded, frequency)):
            lexicon.add(*reading, frequency)
    _add_lexemes(lexicon, frames, lexicon.unknown(frequent), names)
    for word, lexeme in set_aside.items():
        lexicon.readings.setdefault(word, lexeme)
    unexplained = {}
    for folded, frequency in lexicon.unknown(frequent).items():
        word = lexicon.paradigms.capitalized(folded) if folded in names else folded
        lexicon.add(word, Lexeme(word, UNINFLECTED), frequency)
        unexplained[word] = frequency
    return unexplained


def _names(lexicon: Lexemes, unknown: Mapping[str, float], usage: Usage) -> set[str]:
    if not lexicon.paradigms.capital_parts:
        return set(filter(usage.is_name, unknown))
    return capitalised_names(lexicon, unknown, usage)


def capitalised_names(lexicon: Lexemes, words: Iterable[str], usage: Usage) -> set[str]:
    """Where every noun has a capital, frequencies tell of names only if they give nouns none."""

    def has_capital(word: str) -> bool:
        return usage.frequencies.capital_share(word) >= LISTED_NAME_SHARE

    parts = lexicon.paradigms.capital_parts
    nouns = [word for word, lexeme in lexicon.readings.items() if lexeme.part in parts]
    tells = 2 * sum(map(has_capital, nouns)) < len(nouns)
    return set(filter(has_capital, words)) if tells else set()


def _add_forms(
    lexicon: Lexemes,
    frames: Frames,
    unknown: Mapping[str, float],
    names: set[str],
    doubtful: Container[str],
) -> None:
    """The forms of known lexemes, each going to the commonest that can have it."""
    families, paradigms = lexicon.families(), lexicon.paradigms
    for lexeme in sorted(families, key=lambda each: (-families[each], each)):
        is_name = paradigms.is_name(lexeme)
        if is_name and not paradigms.grammar.inflected_names:
            continue
        for word in frames.possible_forms(lexeme):
            frequency = unknown.get(folded := caseless(word))
            if frequency and word not in lexicon.readings:
                # What looks like a name must be a minor form to be a common word's.
                limit = families[lexeme] * (0.1 if folded in names and not is_name else MOST_EXCESS)
                affixes = paradigms.affixes(word, lexeme) if frequency <= limit else None
                # With a change of the stem, an irregular form would pass for a form of anything.
                if affixes and not (affixes.changes and word in doubtful):
                    lexicon.add(word, lexeme, frequency)


def _add_lexemes(
    lexicon: Lexemes, frames: Frames, unknown: Mapping[str, float], names: set[str]
) -> None:
    """Take an unknown word or a bare lemma for a lexeme, if its usual forms are unknown words."""
    bare = {
        word: lexicon.frequencies[word]
        for word, lexeme in lexicon.readings.items()
        if lexeme == (word, UNINFLECTED)
    }
    lemmas = dict(bare)
    for word, frequency in unknown.items():
        if word in names or lexicon.paradigms.capital_parts:
            lemmas[lexicon.paradigms.capitalized(word)] = frequency
        lemmas[word] = frequency
    proposals = (
        proposal
        for lemma, frequency in lemmas.items()
        for proposal in _proposals(lexicon, frames, lemma, frequency, unknown, names)
    )
    taken: set[str] = set()
    for lexeme, forms in sorted(proposals, key=lambda each: -len(each[1])):
        words = [lexeme.lemma, *forms]
        # A name and a loanword may be spelled alike, and then both are kept.
        keys = words if lexicon.paradigms.is_name(lexeme) else list(map(caseless, words))
        if taken.isdisjoint(keys):
            taken.update(keys)
            lexicon.add(lexeme.lemma, lexeme, lemmas[lexeme.lemma])
            for form in forms:
                lexicon.add(form, lexeme, unknown[caseless(form)])


def _proposals(
    lexicon: Lexemes,
    frames: Frames,
    lemma: str,
    frequency: float,
    unknown: Mapping[str, float],
    names: set[str],
) -> Iterator[_Proposal]:
    paradigms = lexicon.paradigms
    for lexeme in paradigms.lexemes(lemma):
        usual = frames.usual_forms(lexeme)
        forms = [form for form in usual if caseless(form) in unknown and form != lemma]
        if not forms:
            continue
        least_forms, least_share = min(3, 1 + len(usual) // 5), LEAST_INFLECTED_SHARE
        if paradigms.is_name(lexeme):
            # A surname may decline as an adjective, but only a bound stem would show it.
            barred = ("verb",) if paradigms.grammar.bound_stems else ("verb", "adjective")
            if not paradigms.grammar.inflected_names or lexeme.part in barred:
                continue
            # Unless its stem is bound, a form commoner than its lemma is a name of its own.
            limit = frequency * (MOST_EXCESS if paradigms.grammar.bound_stems else 0.5)
            forms = [form for form in forms if unknown[caseless(form)] <= limit]
            least_forms, least_share = min(least_forms, 2), 0.0
        else:
            forms = [form for form in forms if caseless(form) not in names]
        inflected = sum(unknown[caseless(form)] for form in forms)
        if len(forms) >= least_forms and inflected >= least_share * frequency:
            yield lexeme, forms
