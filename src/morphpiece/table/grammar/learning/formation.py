"""Finding how lemmas are made of each other: by which suffixes, and whether by compounding."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from typing import NamedTuple

from morphpiece.table.grammar.learning.forms import Alignment
from morphpiece.table.grammar.word_formation import MOST_EXCESS_REGULAR

CLASS = "word"
"""A learned grammar has one class."""

_MOST_LEMMAS = 60_000
_LEAST_LEMMAS = 1_000
_SHORTEST_PART, _LONG_WORD, _LONGEST_SUFFIX = 4, 10, 7
# Of long lemmas, under a tenth part into two lemmas by chance, and in Finnish over a third do.
_COMPOUND_SHARE = 0.2
_LINK_SHARE = 0.05
_SUFFIX_SHARE, _SUFFIX_PRECISION = 0.002, 0.5
_DROPPED_SHARE = 0.05


class FoundFormation(NamedTuple):
    suffixes: Sequence[str] = ()
    dropped: Sequence[str] = ()
    """What a lemma may lose before a derivational suffix."""
    compounds: bool = False
    links: Sequence[str] = ()
    """The suffixes that a compound's first part may have."""
    not_parts: Sequence[str] = ()


def learn_formation(families: Mapping[str, float], forms: Sequence[Alignment]) -> FoundFormation:
    """`families` has the frequency of each lemma, over all its forms."""
    in_use = (
        lemma for lemma in families if families[lemma] and lemma.isalpha() and lemma.islower()
    )
    ranked = nlargest(_MOST_LEMMAS, in_use, key=lambda lemma: (families[lemma], lemma))
    lemmas = {lemma: families[lemma] for lemma in ranked}
    if len(lemmas) < _LEAST_LEMMAS:
        return FoundFormation()
    dropped = _usually_dropped(forms)
    suffixes = _suffixes(lemmas, dropped)
    long = [lemma for lemma in lemmas if len(lemma) >= _LONG_WORD]
    modifiers = [list(_modifiers(lemma, lemmas)) for lemma in long]
    bare = sum(any(map(lemmas.__contains__, each)) for each in modifiers)
    if not long or bare < _COMPOUND_SHARE * len(long):
        return FoundFormation(suffixes, dropped)
    unlisted = (each for each in modifiers if not any(map(lemmas.__contains__, each)))
    links = _links([modifier for each in unlisted for modifier in each], lemmas, forms, bare)
    return FoundFormation(
        suffixes, dropped, True, links, [each for each in suffixes if each in lemmas]
    )


def _usually_dropped(forms: Sequence[Alignment]) -> list[str]:
    """The ends that many lemmas lose in their forms, as an infinitive's is."""
    losses = {
        (each.lemma, each.lemma[len(each.stem) :])
        for each in forms
        if each.lemma.startswith(each.stem) and each.lemma != each.stem
    }
    least = _DROPPED_SHARE * len({each.lemma for each in forms})
    counts = Counter(end for _, end in losses if end.isalpha())
    return sorted(end for end in counts if counts[end] >= least)


def _suffixes(lemmas: Mapping[str, float], dropped: Sequence[str]) -> list[str]:
    """Those behind which most lemmas are a commoner lemma, and that are no common word."""
    stems = dict(lemmas)
    for lemma, frequency in lemmas.items():
        for stem in (lemma.removesuffix(end) for end in dropped):
            stems[stem] = max(frequency, stems.get(stem, 0.0))
    ends: Counter[str] = Counter()
    derived: Counter[str] = Counter()
    used: Counter[str] = Counter()
    for lemma, frequency in lemmas.items():
        for cut in range(max(_SHORTEST_PART, len(lemma) - _LONGEST_SUFFIX), len(lemma) - 1):
            ends[lemma[cut:]] += 1
            if frequency <= MOST_EXCESS_REGULAR * stems.get(lemma[:cut], 0.0):
                derived[lemma[cut:]] += 1
                used[lemma[cut:]] += frequency > lemmas.get(lemma[cut:], 0.0)
    found = [
        suffix
        for suffix, count in sorted(derived.items(), key=lambda item: (-item[1], item[0]))
        if count >= max(_SUFFIX_SHARE * len(lemmas), _SUFFIX_PRECISION * ends[suffix])
        # A compound's head is commoner than nearly all of its compounds.
        if 20 * used[suffix] >= count
    ]
    # `ation` is `tion` behind a whole lemma, or the reverse: the commoner one stands for both.
    return [s for at, s in enumerate(found) if not any(s.endswith(other) for other in found[:at])]


def _modifiers(lemma: str, lemmas: Mapping[str, float]) -> Iterator[str]:
    """What stands before each lemma that this one ends in."""
    cuts = range(_SHORTEST_PART, len(lemma) - _SHORTEST_PART + 1)
    return (lemma[:cut] for cut in cuts if lemma[cut:] in lemmas)


def _links(
    modifiers: Sequence[str], lemmas: Mapping[str, float], forms: Sequence[Alignment], bare: int
) -> list[str]:
    suffixes = {each.suffixes[0] for each in forms if len(each.suffixes) == 1}
    counts = Counter(
        modifier[cut:]
        for modifier in modifiers
        for cut in (-1, -2)
        if modifier[cut:] in suffixes and modifier[:cut] in lemmas
    )
    return sorted(link for link in counts if counts[link] >= _LINK_SHARE * bare)
