"""Words that lean on the next one: `l'homme`, `dell'anno`, `d’un`."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable

from morphpiece.core.language import APOSTROPHES, known_elisions, orthography
from morphpiece.core.pretokenize import SUFFIX_MARK, Scanner, Unit
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.training.counting import Counts

_LONGEST_ELISION = 7
_SHORTEST_FREE_WORD = 3
_LEAST_FREE_WORDS = 3
_LEAST_FREE_SHARE = 0.25
_ELIDES_BEFORE = re.compile("(?i)[aeiouyhàâèéêìîíòóôùúœ]")


def split_off_elisions(
    counts: Counts, scanner: Scanner, languages: Iterable[str], suffixes: Container[str]
) -> list[Token]:
    """Count `l'homme` as `l'` and `homme`. Gives the tokens for such words, the commonest first."""
    marks = [mark for mark in APOSTROPHES if scanner.classes(mark) == SUFFIX_MARK]
    pairs = [(host, clitic) for host, clitic in counts.hosts if clitic.text[0] in marks]
    words = {word for code in languages for word in orthography(code).elisions.split()}
    words |= _found(counts.units, [pair for pair in pairs if pair[1].text[1:] not in suffixes])
    used = Counter(
        {case + mark: 0 for word in words for case in (word, word.capitalize()) for mark in marks}
    )
    for host, clitic in pairs:
        if host.text.lower() in words:
            count = counts.hosts.pop((host, clitic))
            used[host.text + clitic.text[0]] += count
            counts.units.subtract({host: count, clitic: count})
            counts.units[Unit(Kind.STEM, clitic.text[1:])] += count
    counts.units = +counts.units
    return [Token(Kind.STEM, text) for text in sorted(used, key=lambda text: (-used[text], text))]


def _found(units: Counter[Unit], pairs: Iterable[tuple[Unit, Unit]]) -> set[str]:
    """The elisions of other languages that occur, and short words that many free words follow."""
    followers: defaultdict[str, set[Unit]] = defaultdict(set)
    for host, clitic in pairs:
        if len(host.text) <= _LONGEST_ELISION:
            followers[host.text.lower()].add(clitic)

    def is_free(clitic: Unit) -> bool:
        word = Unit(Kind.STEM, clitic.text[1:])
        return len(word.text) >= _SHORTEST_FREE_WORD and units[word] >= units[clitic]

    known = known_elisions()
    return {
        word
        for word, clitics in followers.items()
        if (word in known and any(_ELIDES_BEFORE.match(each.text, 1) for each in clitics))
        or sum(map(is_free, clitics)) >= max(_LEAST_FREE_WORDS, _LEAST_FREE_SHARE * len(clitics))
    }
