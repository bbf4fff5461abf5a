"""Mongolian: words read by the suffix grammar, on the stems of the Hunspell dictionary."""

import re
from collections.abc import Collection, Iterator

from bundle.common import derivations, rows
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.paradigms import SuffixGrammar
from morphpiece.table.grammar.ranking import Lemma, LemmaIndex, choose
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.rows import Row

_VOWELS = "аэоөуүияёеюы"
# The dictionary's verb flags end in a digit that stands for the vowel of the suffixes.
_VERB_FLAG = re.compile(r"[FGH]([0-3])")
_HARMONY = "аоөэ"
_DERIVED_VERB = re.compile(r"(чих|цга+|цгэ+|цго+|цгө+|схий|схийлгэ|зн[аэоө])$")


def segmentations(
    context: Workspace, *, particles: list[str], productive: list[str], excess: float
) -> Iterator[Row]:
    """A lemma is split further at the slots that are `productive`."""
    grammar = SuffixGrammar(read_grammar(context.folder / "grammar.toml"))
    lemmas = [*_lemmas(context), *(Lemma(word, PARTICLE) for word in particles)]
    index = LemmaIndex(lemmas, grammar)
    readings = {word: index.readings(word) for word in context.frequencies.shares}
    choice = choose(readings, context.frequencies.shares)
    entries = {word: reading.morphemes for word, reading in choice.best.items()}
    entries |= derivations(
        choice, readings, lambda reading: set(reading.labels) <= set(productive), excess=excess
    )
    return rows(entries, capitalized=str.capitalize)


def _lemmas(context: Workspace) -> Iterator[Lemma]:
    path = context.package("hunspell-mn") / "usr" / "share" / "hunspell" / "mn_MN.dic"
    starts = {word[:end] for word in context.frequencies.shares for end in range(len(word) + 1)}
    for stem, flags in re.findall(r"^([^\W\d_]+)(?:/(\S+))?$", path.read_text("utf-8"), re.M):
        # Most of its half a million stems are derived verbs that no word of the list has.
        if "!!" in flags or stem[1:] != stem[1:].lower() or stem[:-2].lower() not in starts:
            continue
        verb = _VERB_FLAG.search(flags)
        if verb and not _DERIVED_VERB.search(stem[2:]):
            vowel = _HARMONY[int(verb[1])]
            yield Lemma(_infinitive(stem, vowel, context.frequencies.shares), "verb", (stem,))
        if _VERB_FLAG.sub("", flags).strip("-+"):
            yield Lemma(stem, "noun")
        elif not verb:
            yield Lemma(stem, PARTICLE)


def _infinitive(stem: str, vowel: str, attested: Collection[str]) -> str:
    """The dictionary form of a verb: `явах` for the stem `яв`, `амрах` for `амар`."""
    if stem[-1] in f"{_VOWELS}й":
        return f"{stem}х"
    ending = "их" if stem[-1] in "жчшь" else f"{vowel}х"
    plain = stem.removesuffix("ь") + ending
    shortened = re.sub(rf"(?<=[{_VOWELS}][^{_VOWELS}])([^{_VOWELS}]*)[аэоөи](.)$", r"\1\2", stem)
    return shortened + ending if plain not in attested and shortened != stem else plain
