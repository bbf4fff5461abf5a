"""Training counts with case and punctuation, from folded frequencies and a sample of text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

import regex

RUNNING_WORDS = 100_000_000
MOST_SPELLINGS = 300_000

_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['’][\p{L}\p{M}]+)*")
# Punctuation around a word, which a narrow text may lack.
_USUAL_SHAPES = [
    *(f"{mark}a" for mark in "([\"'“‘„«»¿¡$€£#@№§"),
    *(f"a{mark}" for mark in ",.?!:;)]\"'”’“«»…%°€"),
    *(f"a{stop}{quote}" for stop in ".,?!" for quote in '"”“»'),
    *(f"a{quote}{stop}" for stop in ".," for quote in '"”“»)'),
    *("a-a", "a/a", "a—a", "a...", "1.1", "1,1", "1–1", "-", "–", "—", "&"),
]
_USUAL_SHARE = 3e-5
# Punctuation that is seen far less often than this belongs to the text's subject, as its words do.
_TRUSTED_SHAPE = 100
# The guess at a word's case weighs as much as this many occurrences in the text.
_GUESS_WEIGHT = 2
_RARE = 3
_SMALL, _CAPITAL = 1, 2
_USUAL_CAPITAL_SHARES = {0: 0.1, _SMALL: 0.1, _CAPITAL: 0.9, _SMALL | _CAPITAL: 0.5}
_USUAL_WEIGHT = 10


def training_counts(
    frequencies: Mapping[str, float],
    lines: Iterable[str],
    listed: Iterable[str],
    *,
    fold: Callable[[str], str],
    capitalize: Callable[[str], str],
    text_share: float,
    stand_in: str,
) -> dict[str, int]:
    """Counts as if from `RUNNING_WORDS` words of text.

    A word's frequency is shared among its spellings as in `lines`. Where they have too few of
    it, it is capitalised as often as their rare words of its kind: `listed` in the table in
    lower case, listed with a capital, in both ways, or not at all.

    What `lines` show only once is left out, since scaled up it would be common enough for a token.
    """
    chunks = Counter(chunk for line in lines for chunk in line.split())
    written: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shapes: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for word in _WORD.findall(chunk):
            written[fold(word).replace("’", "'")][word.replace("’", "'")] += count
        shapes[_WORD.sub("a", chunk)] += count
    spelling: dict[str, str] = {}
    kinds: defaultdict[str, int] = defaultdict(int)
    for word in sorted(listed, key=lambda word: (word.islower(), word), reverse=True):
        # Folding makes ß and ss alike, and a table that has both means ß.
        if spelling.setdefault(fold(word), word).islower() == word.islower() and "ß" in word:
            spelling[fold(word)] = word
        kinds[fold(word)] |= _SMALL if word.islower() else _CAPITAL

    def kind(folded: str) -> int:
        return kinds.get(folded, 0)

    capital_share = _capital_shares(written, kind)
    text_size = sum(spellings.total() for spellings in written.values()) or 1
    text_share = text_share if frequencies else 1.0
    counts: defaultdict[str, float] = defaultdict(float)
    for folded in sorted(frequencies.keys() | written.keys()):
        seen = written.get(folded, Counter())
        if seen.total() == 1 and folded not in frequencies and folded not in kinds:
            continue
        share = (1 - text_share) * frequencies.get(
            folded, 0
        ) + text_share * seen.total() / text_size
        plain = spelling.get(folded) or min(
            (word for word in seen if word.islower()), default=folded
        )
        usual = plain, capitalize(plain)
        weights: defaultdict[str, float] = defaultdict(float)
        weights.update({word: n for word, n in seen.items() if n > 1 or word in usual})
        weights[capitalize(plain)] += _GUESS_WEIGHT * capital_share[kind(folded)]
        weights[plain] += _GUESS_WEIGHT * (1 - capital_share[kind(folded)])
        for word, weight in weights.items():
            # Frequency lists straighten apostrophes, and texts are written with both.
            for styled in (word, word.replace("'", "’")):
                counts[styled] += share * weight / (seen.total() + _GUESS_WEIGHT) / 2
    for shape in (shape for shape, count in shapes.items() if count > 1 and shape != "a"):
        trust = max(text_share, shapes[shape] / (shapes[shape] + _TRUSTED_SHAPE))
        counts[shape.replace("a", stand_in)] += trust * shapes[shape] / text_size
    for shape in _USUAL_SHAPES:
        counts[shape.replace("a", stand_in)] += _USUAL_SHARE
    rounded = {word: round(share * RUNNING_WORDS) for word, share in sorted(counts.items())}
    commonest = sorted(rounded, key=rounded.__getitem__, reverse=True)[:MOST_SPELLINGS]
    return {word: rounded[word] for word in commonest if rounded[word]}


def _capital_shares(
    written: Mapping[str, Counter[str]], kind: Callable[[str], int]
) -> dict[int, float]:
    capitalised: Counter[int] = Counter()
    total: Counter[int] = Counter()
    for folded, spellings in written.items():
        if spellings.total() <= _RARE:
            capitalised[kind(folded)] += sum(
                n for word, n in spellings.items() if word[0].isupper()
            )
            total[kind(folded)] += spellings.total()
    return {
        each: (capitalised[each] + _USUAL_WEIGHT * usual) / (total[each] + _USUAL_WEIGHT)
        for each, usual in _USUAL_CAPITAL_SHARES.items()
    }
