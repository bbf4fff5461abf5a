"""Suffixes that a mark sets off from a name or a number: `Ankara'dan`, `EU:ssa`, `Anna's`."""

from collections import Counter

from morphpiece.core.fallback import encode_pieces
from morphpiece.core.language import APOSTROPHES
from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.core.pretokenize import Scanner, Unit
from morphpiece.core.table import Morphemes, TableLookup
from morphpiece.core.vocabulary import BEFORE_WORD, Kind, Vocabulary
from morphpiece.training.counting import Counts
from morphpiece.training.demand import morpheme_token

_MOST_CHAINS = 2000
_LONGEST_CONTRACTION = 2


def suffix_chains(lookup: TableLookup) -> dict[str, Morphemes]:
    """The commonest chains of suffixes that end the table's words, by their spelling."""
    is_suffix = [role_of(name) is Role.SUFFIX for name in lookup.morphemes.texts]
    chains: Counter[tuple[int, ...]] = Counter()
    for entry in lookup.entries:
        start = len(entry)
        while start and is_suffix[entry[start - 1]]:
            start -= 1
            chains[tuple(entry[start:])] += 1
    spelled: dict[str, Morphemes] = {}
    for chain in sorted(chains, key=lambda chain: (-chains[chain], chain))[:_MOST_CHAINS]:
        suffixes = tuple(lookup.morphemes.texts[at] for at in chain)
        spelled.setdefault("".join(map(bare, suffixes)), suffixes)
    return spelled


def split_unknown_clitics(counts: Counts, marks: str, chains: dict[str, Morphemes]) -> None:
    """What is neither suffixes nor a contraction (`'ll`) counts as a separator and a word."""
    for unit in [unit for unit in counts.units if unit.kind is Kind.CLITIC]:
        mark, letters = Unit(Kind.SEPARATOR, unit.text[0]), unit.text[1:]
        contraction = mark.text in APOSTROPHES and len(letters) <= _LONGEST_CONTRACTION
        if mark.text not in marks or not (letters in chains or contraction):
            count = counts.units.pop(unit)
            counts.units.update({mark: count, Unit(Kind.STEM, letters): count})
            counts.spacing[mark, BEFORE_WORD, False] += count


def clitic_ids(
    vocabulary: Vocabulary, scanner: Scanner, marks: str, chains: dict[str, Morphemes]
) -> dict[str, list[int]]:
    """A frequent clitic is one token. Any other chain is its mark and then its suffixes."""
    ids = vocabulary.ids
    clitics = {}
    for mark in marks:
        mark_ids = encode_pieces(vocabulary, scanner, Unit(Kind.SEPARATOR, mark))
        for letters, suffixes in chains.items():
            tokens = [morpheme_token(suffix) for suffix in suffixes]
            if all(token in ids for token in tokens):
                clitics[mark + letters] = mark_ids + [ids[token] for token in tokens]
    clitics |= {token.text: [at] for token, at in ids.items() if token.kind is Kind.CLITIC}
    return dict(sorted(clitics.items()))
