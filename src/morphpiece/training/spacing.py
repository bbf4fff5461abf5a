"""What stands between words: implied spaces, elisions (`l'homme`) and clitics (`EU:ssa`)."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from morphpiece.core.fallback import encode_pieces
from morphpiece.core.language import APOSTROPHES, known_elisions, orthography
from morphpiece.core.morphemes import Role, bare, role_of
from morphpiece.core.pretokenize import SUFFIX_MARK, WHITE_SPACE, Scanner, Unit
from morphpiece.core.table import Morphemes, TableLookup
from morphpiece.core.vocabulary import (
    BEFORE_ANY,
    BEFORE_DIGITS,
    BEFORE_OPENING,
    BEFORE_WORD,
    Kind,
    Token,
    Vocabulary,
)
from morphpiece.training.alphabet import first_floor, is_tight
from morphpiece.training.counting import Counts
from morphpiece.training.morphology import morpheme_token

_AFTER_DIGITS = BEFORE_WORD | BEFORE_OPENING
_SPACED_KINDS = (Kind.STEM, Kind.SUFFIX, Kind.CONTINUATION, Kind.CLITIC, Kind.VARIANT, Kind.BYTE)
_LEAST_SPACED_SHARE = 0.05

_LONGEST_ELISION = 7
_SHORTEST_FREE_WORD = 3
_LEAST_FREE_WORDS = 3
_LEAST_FREE_SHARE = 0.25
_ELIDES_BEFORE = re.compile("(?i)[aeiouyhàâèéêìîíòóôùúœ]")

_MOST_CHAINS = 2000
_LONGEST_CONTRACTION = 2


def usual_spacing(tokens: Iterable[Token]) -> dict[Token, int]:
    return {token: _usual_follows(token) for token in tokens}


def _usual_follows(token: Token) -> int:
    if token.tied or token.text in WHITE_SPACE:
        return 0
    if token.kind is Kind.DIGITS or token.is_attached_digits:
        return _AFTER_DIGITS
    if _is_punctuation(token):
        return BEFORE_OPENING if is_tight(token) else BEFORE_ANY
    return BEFORE_ANY if token.kind in _SPACED_KINDS else 0


def _is_punctuation(token: Token) -> bool:
    return token.kind in (Kind.OPENING, Kind.SEPARATOR) and not token.is_attached_digits


def wanted_ties(counts: Counts) -> Counter[Token]:
    """How many tokens of glue or of space each tied or attached token would spare."""
    uses: Counter[tuple[Token, bool]] = Counter()
    for (unit, _, spaced), count in counts.spacing.items():
        uses[unit, spaced] += count
    spared, tight_floor = counts.glued_digits.copy(), _tight_floor()
    for unit in {unit for unit, _ in uses}:
        spaced_uses, tight_uses = uses[unit, True], uses[unit, False]
        if spaced_uses >= _LEAST_SPACED_SHARE * tight_uses:
            spared[unit.twin] = spaced_uses if unit in tight_floor else min(spaced_uses, tight_uses)
    return Counter({token: count for token, count in spared.items() if count > 1})


def learn_spacing(
    vocabulary: Vocabulary, scanner: Scanner, counts: Counts, elisions: Iterable[Token]
) -> dict[Token, int]:
    tokens = vocabulary.tokens
    follows = usual_spacing(tokens) | dict.fromkeys(elisions, 0)
    votes: Counter[tuple[Token, int]] = Counter()
    for (unit, before, spaced), count in counts.spacing.items():
        last = tokens[encode_pieces(vocabulary, scanner, unit)[-1]]
        votes[last, before] += count if spaced else -count
    tight_floor = _tight_floor()
    for token in filter(_is_punctuation, tokens):
        if token.tied:
            continue
        if token.twin in follows:
            follows[token] = BEFORE_ANY
        elif token not in tight_floor:
            for before in (BEFORE_WORD, BEFORE_DIGITS):
                if vote := votes[token, before] or votes[token, BEFORE_WORD]:
                    follows[token] = follows[token] & ~before | (before if vote > 0 else 0)
    return follows


def _tight_floor() -> set[Token]:
    """No corpus makes `x_y` or `f(x)` need glue: these imply a space only if they have a twin."""
    return {token for token in first_floor() if _is_punctuation(token) and is_tight(token)}


def split_off_elisions(
    counts: Counts, scanner: Scanner, languages: Iterable[str], suffixes: Container[str]
) -> list[Token]:
    """Count `l'homme` as `l'` and `homme`. Gives the tokens for such words, the commonest first."""
    marks = [mark for mark in APOSTROPHES if scanner.classes(mark) == SUFFIX_MARK]
    pairs = [(host, clitic) for host, clitic in counts.hosts if clitic.text[0] in marks]
    words = {word for code in languages for word in orthography(code).elisions.split()}
    words |= _elisions_among(counts, [pair for pair in pairs if pair[1].text[1:] not in suffixes])
    used = Counter(
        {case + mark: 0 for word in words for case in (word, word.capitalize()) for mark in marks}
    )
    usual = set(used)
    for host, clitic in pairs:
        if host.text.lower() in words:
            count = counts.hosts.pop((host, clitic))
            used[host.text + clitic.text[0]] += count
            counts.units.subtract({host: count, clitic: count})
            counts.units[Unit(Kind.STEM, clitic.text[1:])] += count
    counts.units = +counts.units
    kept = (text for text in used if text in usual or used[text] > 1)
    return [Token(Kind.STEM, text) for text in sorted(kept, key=lambda text: (-used[text], text))]


def _elisions_among(counts: Counts, pairs: Iterable[tuple[Unit, Unit]]) -> set[str]:
    """The elisions of other languages that recur, and short words that many free words follow."""
    units = counts.units
    followers: defaultdict[str, Counter[Unit]] = defaultdict(Counter)
    for host, clitic in pairs:
        if len(host.text) <= _LONGEST_ELISION:
            followers[host.text.lower()][clitic] += counts.hosts[host, clitic]

    def is_free(clitic: Unit) -> bool:
        word = Unit(Kind.STEM, clitic.text[1:])
        return len(word.text) >= _SHORTEST_FREE_WORD and units[word] >= units[clitic]

    known = known_elisions()
    return {
        word
        for word, clitics in followers.items()
        if clitics.total() > 1
        if (word in known and any(_ELIDES_BEFORE.match(each.text, 1) for each in clitics))
        or sum(map(is_free, clitics)) >= max(_LEAST_FREE_WORDS, _LEAST_FREE_SHARE * len(clitics))
    }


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
