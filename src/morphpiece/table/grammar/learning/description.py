"""A learned grammar as the text of a grammar.toml, for the engine to run and a linguist to mend."""

import json
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from morphpiece.core.letters import shared_start
from morphpiece.table.grammar.learning.formation import CLASS, FoundFormation
from morphpiece.table.grammar.learning.forms import Alignment
from morphpiece.table.grammar.reading import LETTERS

Chain = tuple[str, ...]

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


def described(
    alignments: Sequence[Alignment], formation: FoundFormation, families: Mapping[str, float]
) -> str:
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
    lines += _formation_lines(formation)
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


def _formation_lines(formation: FoundFormation) -> Iterator[str]:
    if formation.suffixes and formation.dropped:
        yield f"\n[classes.parent]\nchanges = [{_words(f'{end}$>' for end in formation.dropped)}]"
    if formation.suffixes:
        yield f'\n[regular]\n"{CLASS}>{CLASS}" = {_words(formation.suffixes)}'
    if formation.compounds:
        yield f'\n[compounds]\nheads = "{CLASS}"\nbare = "{CLASS}"'
        links = (f'{{ part = "{CLASS}", form = {_words([link])} }}' for link in formation.links)
        yield f"links = [{', '.join(links)}]"
        yield f"not_parts = {_words(formation.not_parts)}"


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
