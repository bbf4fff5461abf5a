"""Turkish: the likeliest of Zemberek's analyses of each frequent word."""

from collections import defaultdict
from collections.abc import Iterator

from bundle.common import derivations, fold, most_frequent, rows
from bundle.zemberek import WITHOUT_CIRCUMFLEX, ZemberekParse, analyses, roots, unigrams
from morphpiece.core.language import orthography
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.ranking import Candidate, choose
from morphpiece.table.rows import Row
from morphpiece.table.sources.packaged import with_capitals, wordfreq_counts

_PARTICLES = {"Adv", "Conj", "Det", "Postp", "Ques"}
# A word is a name if it comes before an apostrophe this often, against standing alone.
_NAME_SHARE = 0.1
_SHORTEST_UNSEEN = 5
# Zemberek has one suffix for "their", but it is most often a plural and "its".
_PARTS = {"ları": ("lar", "ı"), "leri": ("ler", "i")}


def frequencies(context: Workspace) -> Iterator[tuple[str, float]]:
    """The mean of wordfreq's short list and Zemberek's long one, which is mostly news."""
    short = dict(wordfreq_counts("wordfreq:tur"))
    long = {fold(context, word): 1e9 * share for word, share in unigrams(context)}
    means = {
        word: round((short.get(word, long.get(word, 0)) + long.get(word, 0)) / 2)
        for word in sorted(short.keys() | long.keys())
        if word.replace("'", "").isalpha()
    }
    return with_capitals({word: mean for word, mean in means.items() if mean}, "tur")


def segmentations(
    context: Workspace, *, words: int, productive: list[str], excess: float
) -> Iterator[Row]:
    """A lemma is split further at the suffixes whose tags are `productive`."""
    found = analyses(context, most_frequent(context.frequencies.shares, words))
    readings = {word: _readings(context, word, each) for word, each in found.items()}
    choice = choose(readings, context.frequencies.shares)
    entries = {word: reading.morphemes for word, reading in choice.best.items()}
    entries |= derivations(
        choice, readings, lambda reading: set(reading.labels) <= set(productive), excess=excess
    )
    for word in _names(context, found):
        if len(entries.get(word, ())) > 1 and word not in choice.lemma_frequencies:
            del entries[word]
        entries[_capitalized(word)] = (_capitalized(word),)
    # The analyzer can split the forms of a stem that is too rare to have any in the frequencies.
    unseen = {root: (root,) for root in roots(context) if len(root) >= _SHORTEST_UNSEEN}
    return rows(unseen | entries, capitalized=_capitalized)


def _readings(context: Workspace, word: str, found: list[ZemberekParse]) -> list[Candidate]:
    """A name takes most suffixes after an apostrophe, so it is read only as a last resort."""
    usable = [each for each in found if each.subclass != "Abbrv" and each.pos != "Dup"]
    common = [each for each in usable if each.root.islower()]
    return sorted({_reading(context, word, each) for each in common or usable})


def _reading(context: Workspace, word: str, analysis: ZemberekParse) -> Candidate:
    written = [pair for pair in zip(analysis.suffixes, analysis.tags, strict=True) if pair[0]]
    stem = analysis.root
    if word[: len(stem) - 1].translate(WITHOUT_CIRCUMFLEX) == stem[:-1]:
        stem = word[: len(stem) - 1] + stem[-1]
    if not written and fold(context, stem) != word:
        stem = word if stem.islower() else _capitalized(word)
    return Candidate(
        stem,
        PARTICLE if analysis.pos in _PARTICLES else analysis.pos,
        tuple(tag for _, tag in written),
        (stem, *(f"#{part}" for suffix, _ in written for part in _PARTS.get(suffix, (suffix,)))),
    )


def _names(context: Workspace, found: dict[str, list[ZemberekParse]]) -> list[str]:
    """The names that could pass for common words, such as `Yılmaz`."""
    before_apostrophe: defaultdict[str, float] = defaultdict(float)
    for word, share in context.frequencies.shares.items():
        if "'" in word:
            before_apostrophe[word.partition("'")[0]] += share
    return [
        word
        for word, each in found.items()
        if before_apostrophe[word] > _NAME_SHARE * context.frequencies.shares[word]
        and any(analysis.subclass == "Prop" and not any(analysis.suffixes) for analysis in each)
    ]


def _capitalized(word: str) -> str:
    return orthography("tur").upper(word[0]) + word[1:]
