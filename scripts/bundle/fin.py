"""Finnish: the likeliest of Pykko's analyses of each frequent word, cut by the suffix grammar."""

from collections.abc import Collection, Iterator, Mapping

from bundle.common import most_frequent, rows
from bundle.pykko import PykkoParse, analyses
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.paradigms import SuffixGrammar
from morphpiece.table.grammar.ranking import Candidate, choose
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.rows import Row

_PARTICLES = {"adposition", "adverb", "conjunction", "interjection"}
# Pykko lists many case forms as adverbs too. Only a common one is taken at its word.
_COMMON_PARTICLE = 5e-5
_SLOTS_OF_TAGS = {
    "1sg": "person",
    "2sg": "person",
    "1pl": "person",
    "2pl": "person",
    "3pl": "person",
    "inf3": "part_ma",
    "pass": "impersonal",
    "imper": "bidden",
}


def segmentations(
    context: Workspace, *, words: int, prefixes: list[str], excess: float
) -> Iterator[Row]:
    """A compound over `excess` times as frequent as its rarest part stays whole."""
    grammar = SuffixGrammar(read_grammar(context.folder / "grammar.toml"))
    found = analyses(context, most_frequent(context.frequencies.shares, words))
    usable = {word: _usable(each, context.frequencies.shares[word]) for word, each in found.items()}
    choice = choose(
        {word: sorted({_reading(word, a) for a in each}) for word, each in usable.items()},
        context.frequencies.shares,
    )
    compounds = {
        lemma.replace("|", ""): lemma.split("|")
        for lemma in sorted({a.lemma for each in usable.values() for a in each}, key=_by_parts)
        if "|" in lemma
    }
    entries = {
        word: _inflected(grammar, word, reading, compounds.get(reading.lemma, [reading.lemma]))
        for word, reading in choice.best.items()
    }
    totals = choice.lemma_frequencies
    for lemma in sorted(compounds.keys() & totals.keys()):
        *modifiers, head = compounds[lemma]
        parts = [m for part in modifiers for m in _modifier(part, entries, totals, prefixes)]
        rarest = min(totals.get(part, 0.0) for part in (*parts, head) if "#" not in part)
        if lemma.islower() and totals[lemma] <= excess * max(rarest, _COMMON_PARTICLE / 1000):
            entries[lemma] = (*parts, head)
    return rows(entries, capitalized=str.capitalize)


def _usable(found: list[PykkoParse], frequency: float) -> list[PykkoParse]:
    """The analyses worth weighing: not slang, a name or an ad hoc compound if another will do."""
    found = [a for a in found if a.pos not in ("none", "participle") and _is_plain(a)]
    common = {a.lemma.replace("|", "") for a in found}
    found = [a for a in found if a.lemma.islower() or a.lemma.lower() not in common]
    found = [a for a in found if not a.style] or found
    if frequency < _COMMON_PARTICLE:
        found = [a for a in found if a.pos not in _PARTICLES] or found
    # Pykko charges a name 1 for lacking its capital, which no word of the list has.
    weights = [a.weight - (not a.lemma.islower()) / 2 for a in found]
    return [a for a, weight in zip(found, weights, strict=True) if weight < min(weights) + 1]


def _is_plain(analysis: PykkoParse) -> bool:
    lemma = analysis.lemma.replace("|", "")
    return lemma.isalpha() and lemma[1:].islower() and "deriv_action" not in analysis.tags


def _reading(word: str, analysis: PykkoParse) -> Candidate:
    lemma = analysis.lemma.replace("|", "")
    if "+" in analysis.pos:  # a conjunction fused with the negative verb
        return Candidate(word, PARTICLE, (), (word,))
    word_class = "verb" if analysis.pos == "verb" else "noun"
    tags = () if word == lemma.lower() else tuple(analysis.tags.split("+")[1:])
    return Candidate(lemma, PARTICLE if analysis.pos in _PARTICLES else word_class, tags, (lemma,))


def _by_parts(lemma: str) -> tuple[int, str]:
    return -lemma.count("|"), lemma


def _inflected(
    grammar: SuffixGrammar, word: str, reading: Candidate, parts: list[str]
) -> tuple[str, ...]:
    """The lemma and its suffixes. A form without a suffix, or a suppletive one, is a root."""
    if not reading.labels:
        return (reading.lemma,)
    modifier = "".join(parts[:-1]).lower()
    if not word.startswith(modifier):
        return ()  # both parts inflect, as in `uudenvuoden`: the analyzer can find them
    parse = grammar.parse(
        parts[-1].lower(), word[len(modifier) :], reading.word_class, filled=_slots(reading.labels)
    )
    if parse is None or not parse.suffixes:
        return (word if reading.lemma.islower() else word.capitalize(),)
    return (reading.lemma, *parse.suffixes)


def _slots(tags: tuple[str, ...]) -> set[str]:
    slots = {*tags, *(_SLOTS_OF_TAGS.get(tag, tag) for tag in tags)}
    slots |= {"poss" for tag in tags if tag.startswith("poss")}
    slots |= {"clitic" for tag in tags if tag in ("kin", "kaan", "ko", "han", "pa", "s", "ka")}
    if "pl" in tags:
        slots |= {f"pl_{tag}" for tag in tags}
        slots -= {"gen", "pl"} if "nom" in tags else {"gen"}
    if "pass" in tags and "part_past" in tags:
        slots = (slots | {"pass_past"}) - {"pass", "part_past"}
    return slots


def _modifier(
    part: str,
    entries: Mapping[str, tuple[str, ...]],
    lemmas: Collection[str],
    prefixes: list[str],
) -> tuple[str, ...]:
    if part in prefixes:
        return (f"{part}#",)
    if part not in lemmas and part.endswith("s") and f"{part[:-1]}nen" in lemmas:
        return (f"{part[:-1]}nen",)  # `ihmis` stands for `ihminen`
    return entries[part] if entries.get(part) and entries[part][0].islower() else (part,)
