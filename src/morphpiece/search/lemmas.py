"""Which words share a stem: by a dictionary of lemmas, and beyond it by their morphemes.

All words here are folded.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from morphpiece.core.morphemes import Role, role_of
from morphpiece.core.table import Morphemes

_MOST_HOPS = 4
_FAR_COMMONER = 50
_SHARE_SURE_TO_BE_LISTED = 1e-5


def chosen_lemmas(
    listed: Iterable[tuple[str, str, float]], counts: Mapping[str, float]
) -> dict[str, str]:
    """One lemma for each form: that whose other forms are the commonest.

    Each row ends with the share of its form as it was spelled, so that `dé` does not claim `de`.
    """
    readings: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for form, lemma, share in listed:
        readings[form][lemma] = max(share, readings[form].get(lemma, 0))
    in_use: defaultdict[str, float] = defaultdict(float)
    for form, lemmas in readings.items():
        for lemma in lemmas if len(lemmas) == 1 else ():
            in_use[lemma] += counts.get(form, 0)

    def chosen(shares: dict[str, float]) -> str:
        least = max(shares.values()) / _FAR_COMMONER
        likely = sorted(lemma for lemma, share in shares.items() if share >= least)
        return max(likely, key=in_use.__getitem__)

    return {form: chosen(shares) for form, shares in readings.items()}


def invariable(splits: Mapping[str, Morphemes], counts: Mapping[str, float]) -> dict[str, str]:
    """Dictionaries leave out words such as `paix`, but would not miss so common an inflection."""
    common = (word for word, share in counts.items() if share > _SHARE_SURE_TO_BE_LISTED)
    return {word: word for word in common if len(splits.get(word, ())) == 1}


def inflections_by_lemmas(lemmas: Mapping[str, str], splits: Mapping[str, Morphemes]) -> set[str]:
    """The affixes that a word has more often without its lemma than with it."""
    balance = Counter[str]()
    for form, lemma in lemmas.items():
        own, cited = splits.get(form, ()), splits.get(lemma, (lemma,))
        if form != lemma and not set(_stems(own)).isdisjoint(cited):
            for morpheme in own:
                balance[morpheme] += -1 if morpheme in cited else 1
    return {name for name, lead in balance.items() if lead > 0 and role_of(name) is not Role.STEM}


def lemmas_by_morphemes(
    lemmas: Mapping[str, str],
    splits: Mapping[str, Morphemes],
    inflections: set[str],
    counts: Mapping[str, float],
) -> dict[str, str]:
    """For the words with no lemma: that of the words that differ from them only in inflections."""
    paradigms = defaultdict(list)
    for word, morphemes in splits.items():
        paradigms[_uninflected(morphemes, inflections)].append(word)
    found: dict[str, str] = {}
    for words in paradigms.values():
        known: defaultdict[str, float] = defaultdict(float)
        for word in words:
            if word in lemmas:
                known[lemmas[word]] += counts.get(word, 0)
        if known:
            lemma = max(known, key=known.__getitem__)
        else:
            lemma = min(words, key=lambda word: (len(splits[word]), -counts.get(word, 0), word))
        # A word that stands alone may be an inflection that the table could not split.
        if known or len(words) > 1:
            found |= {word: lemma for word in words if word not in lemmas}
    return found


def final_lemmas(lemmas: Mapping[str, str]) -> dict[str, str]:
    """A lemma that is a form of another gives way to that one. Each is then its own."""

    def final(word: str) -> str:
        chain = [word]
        while (word := lemmas.get(word, word)) not in chain and len(chain) <= _MOST_HOPS:
            chain.append(word)
        return min(chain[chain.index(word) :]) if word in chain else word

    finals = {word: final(word) for word in lemmas}
    return finals | {lemma: lemma for lemma in finals.values()}


def _stems(morphemes: Morphemes) -> list[str]:
    return [morpheme for morpheme in morphemes if role_of(morpheme) is Role.STEM]


def _uninflected(morphemes: Morphemes, inflections: set[str]) -> Morphemes:
    end = len(morphemes)
    while end > 1 and morphemes[end - 1] in inflections:
        end -= 1
    # An inflecting prefix may stand behind another, as in `auf# ge# machen`.
    return tuple(name for name in morphemes[:end] if name[0] == "#" or name not in inflections)
