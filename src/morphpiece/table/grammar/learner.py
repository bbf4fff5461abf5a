"""Learning a grammar, as the text of a grammar.toml that a linguist can mend."""

import json
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import pairwise

from morphpiece.core.letters import shared_start
from morphpiece.io.progress import track
from morphpiece.table.grammar.alignment import Alignment, FormSegmenter
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.parents import MOST_EXCESS_REGULAR
from morphpiece.table.grammar.reading import LETTERS, parse_grammar
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.frequencies import Frequencies

_MOST_SLOTS = 8
_MOST_CHANGES = 400
_MOST_PREFIXES = 60
_MOST_IRREGULAR = 200
# A rule is kept if this share of the lemmas needs it. In a short list, one lemma is enough.
_LEAST_SHARE = 0.0005
_HEADING = """\
# A grammar that morphpiece learned from {forms:,} forms of {lemmas:,} lemmas. Correct it, and pass
# it to `morphpiece table build` with --grammar. The manual's page on grammars explains each key.
# A change is written regex>letters. Suffixes and changes are listed from the commonest down.
"""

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

Chain = tuple[str, ...]


def learn_grammar(
    segmenter: FormSegmenter,
    pairs: Sequence[tuple[str, str]],
    forms: Sequence[Inflection],
    frequencies: Frequencies,
) -> Grammar:
    """`pairs` is the sample of `forms` that `segmenter` has learned from."""
    families: defaultdict[str, float] = defaultdict(float)
    for lemma, word in sorted({row[:2] for row in forms}) if frequencies else ():
        families[lemma] += frequencies.of(word)
    aligned = (segmenter.align(*pair) for pair in track(pairs, "Learning a grammar", len(pairs)))
    alignments = [each for each in aligned if each and not each.particle]
    return parse_grammar(_described(alignments, families), "the learned grammar")


def _described(alignments: Sequence[Alignment], families: Mapping[str, float]) -> str:
    """`families` has the frequency of each lemma, over all its forms."""
    lemmas = len({each.lemma for each in alignments})
    least = _LEAST_SHARE * lemmas
    chains = _common(((each.suffixes, each.lemma) for each in alignments), least)
    slots = _slots({chain: n for chain, n in chains.items() if chain and _are_letters(chain)})
    changes = _common(((_change(each), each.lemma) for each in alignments), least)
    rules = [rule for rule in changes if rule][:_MOST_CHANGES]
    prefixes = _common(((each.prefixes, each.lemma) for each in alignments), least)
    lines = [
        _HEADING.format(forms=len(alignments), lemmas=lemmas),
        "[slots]",
        *(f"{name} = {_words(suffixes)}" for name, suffixes in slots.items()),
        f"\n[classes.{CLASS}]",
        f"orders = [{_words(f'{name}?' for name in slots)}]",
    ]
    if rules:
        lines.append(f"changes = [{_words(map('>'.join, rules))}]")
    if written := ["+".join(chain) for chain in prefixes if chain and _are_letters(chain)]:
        lines.append(f"prefixes = {_words(written[:_MOST_PREFIXES])}")
    lines += _formation_lines(families, alignments)
    return "\n".join([*lines, *_irregular_lines(alignments, {(), *rules}, families), ""])


def _irregular_lines(
    alignments: Iterable[Alignment], rules: Collection[Chain], families: Mapping[str, float]
) -> Iterator[str]:
    """The stems of frequent lemmas that change in a way of their own."""
    stems = defaultdict(set)
    for each in alignments:
        is_listable = families.get(each.lemma) and _are_letters((each.lemma, each.stem))
        if is_listable and _change(each) not in rules:
            stems[each.lemma].add(each.stem)
    if stems:
        yield "\n[irregular]"
    for lemma in sorted(stems, key=lambda lemma: (-families[lemma], lemma))[:_MOST_IRREGULAR]:
        yield f"{_words([lemma])} = {_words(sorted(stems[lemma]))}"


def _common(found: Iterable[tuple[Chain, str]], least: float) -> dict[Chain, int]:
    """How many lemmas have each, the commonest first."""
    counts = Counter(each for each, _ in set(found))
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return {each: count for each, count in ranked if count >= least}


def _are_letters(affixes: Chain) -> bool:
    return all(LETTERS.fullmatch(affix) and affix == affix.lower() for affix in affixes)


def _change(alignment: Alignment) -> Chain:
    """The regex and the letters that turn the lemma into its stem. Empty if they are alike."""
    lemma, stem = alignment.lemma.lower(), alignment.stem.lower()
    # A rule that only adds names the letter that it adds to.
    kept = min(shared_start(lemma, stem), len(lemma) - 1)
    is_plain = not re.search(r"[\s#>\\'\"]", lemma + stem)
    return (f"{re.escape(lemma[kept:])}$", stem[kept:]) if stem != lemma and is_plain else ()


def _slots(chains: Mapping[Chain, int]) -> dict[str, list[str]]:
    """Each suffix in the first slot that is behind all that usually precede it."""
    before: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses: Counter[str] = Counter()
    for chain, count in chains.items():
        uses.update(dict.fromkeys(chain, count))
        for first, second in pairwise(chain):
            before[second][first] += count
    places = dict.fromkeys(uses, 0)
    for _ in range(_MOST_SLOTS // 2):
        places = {suffix: _place(before[suffix], uses[suffix], places) for suffix in uses}
    slots: list[dict[str, None]] = [{} for _ in range(_MOST_SLOTS)]
    for chain in (chain for chain in chains if len(chain) <= _MOST_SLOTS):
        at = 0
        for left, suffix in zip(range(len(chain), 0, -1), chain, strict=True):
            free = range(at, _MOST_SLOTS - left + 1)
            usual = min(max(at, places[suffix]), free[-1])
            at = next((slot for slot in free if suffix in slots[slot]), usual) + 1
            slots[at - 1][suffix] = None
    return {f"slot{at}": list(slot) for at, slot in enumerate(filter(None, slots), 1)}


def _place(before: Counter[str], uses: int, places: Mapping[str, int]) -> int:
    return max((places[first] + 1 for first, n in before.items() if 20 * n >= uses), default=0)


def _words(words: Iterable[str]) -> str:
    """As a TOML string, on several lines if it is long."""
    text = json.dumps(" ".join(words), ensure_ascii=False)
    lines = textwrap.wrap(text[1:-1], 90, break_long_words=False, break_on_hyphens=False)
    return '"""\n    {}"""'.format("\n    ".join(lines)) if len(lines) > 1 else text


def _formation_lines(families: Mapping[str, float], forms: Sequence[Alignment]) -> Iterator[str]:
    """How lemmas are made of each other: by which suffixes, and whether by compounding."""
    in_use = (
        lemma for lemma in families if families[lemma] and lemma.isalpha() and lemma.islower()
    )
    ranked = nlargest(_MOST_LEMMAS, in_use, key=lambda lemma: (families[lemma], lemma))
    lemmas = {lemma: families[lemma] for lemma in ranked}
    if len(lemmas) < _LEAST_LEMMAS:
        return
    dropped = _usually_dropped(forms)
    suffixes = _suffixes(lemmas, dropped)
    if suffixes and dropped:
        yield f"\n[classes.parent]\nchanges = [{_words(f'{end}$>' for end in dropped)}]"
    if suffixes:
        yield f'\n[regular]\n"{CLASS}>{CLASS}" = {_words(suffixes)}'
    long = [lemma for lemma in lemmas if len(lemma) >= _LONG_WORD]
    modifiers = [list(_modifiers(lemma, lemmas)) for lemma in long]
    bare = sum(any(map(lemmas.__contains__, each)) for each in modifiers)
    if not long or bare < _COMPOUND_SHARE * len(long):
        return
    unlisted = (each for each in modifiers if not any(map(lemmas.__contains__, each)))
    links = _links([modifier for each in unlisted for modifier in each], lemmas, forms, bare)
    written = (f'{{ part = "{CLASS}", form = {_words([link])} }}' for link in links)
    yield f'\n[compounds]\nheads = "{CLASS}"\nbare = "{CLASS}"'
    yield f"links = [{', '.join(written)}]"
    yield f"not_parts = {_words(filter(lemmas.__contains__, suffixes))}"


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
