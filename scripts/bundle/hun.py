"""Hungarian: words read by the suffix grammar, on the lemmas of the Magyar Ispell dictionary."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from bundle.common import derivations, rows
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.compounds import CompoundSplitter, Part, likeliest
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.paradigms import SuffixGrammar
from morphpiece.table.grammar.ranking import Candidate, Choice, Lemma, LemmaIndex, choose
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.rows import Row

_CLASSES = {
    "noun": "noun",
    "noun_prs": "noun",
    "noun_pron": "noun",
    "adj": "adjective",
    "adj_wh": "adjective",
    "adj_num": "numeral",
    "adj_num_wh": "numeral",
    "vrb": "verb",
    "verb": "verb",
}
_COMMON_PARTICLE = 2e-5
_UNINFLECTED = {"abstract", "action", "participle", "preverb"}
_LETTER = re.compile(r".|[^aáeéiíoóöőuúüű]+", re.IGNORECASE)


class _Headword(NamedTuple):
    """An irregular form names its `lemma`. A compound has a `cut`, an offset in its letters."""

    word: str
    pos: str
    lemma: str
    cut: int


def segmentations(
    context: Workspace, *, preverbs: list[str], productive: list[str], excess: float
) -> Iterator[Row]:
    """A lemma is split further at a preverb, a compound's joint, or a `productive` slot."""
    grammar = SuffixGrammar(read_grammar(context.folder / "grammar.toml"))
    headwords = list(_headwords(context))
    index = LemmaIndex(_lemmas(headwords, grammar, context.frequencies.shares), grammar)
    readings = {
        word: _readings(word, index, preverbs, frequency)
        for word, frequency in context.frequencies.shares.items()
    }
    choice = choose(readings, context.frequencies.shares)
    entries = {word: reading.morphemes for word, reading in choice.best.items()}
    entries |= derivations(
        choice, readings, lambda reading: set(reading.labels) <= set(productive), excess=excess
    )
    entries |= _listed_compounds(headwords, choice, excess)
    entries |= _new_compounds([word for word in readings if not readings[word]], choice)

    def capitalized(word: str) -> str:
        """An adjective made from a name, such as `budapesti`, has no capital."""
        return word if "adjective" in choice.best[word].labels else word.capitalize()

    return rows(entries, capitalized=capitalized)


def _headwords(context: Workspace) -> Iterator[_Headword]:
    folder = context.package("hunspell-hu") / "usr" / "share" / "hunspell"
    # Flags in the affix file are single bytes, so it is not all UTF-8.
    affixes = (folder / "hu_HU.aff").read_bytes().decode(errors="replace")
    descriptions = re.findall(r"^AM (.*)", affixes, re.MULTILINE)
    dictionary = (folder / "hu_HU.dic").read_bytes().decode(errors="replace")
    for word, number in re.findall(r"^([^\W\d_]+)(?:/\d+)?\t(\d+)$", dictionary, re.MULTILINE):
        fields = dict(re.findall(r"(\w\w):(\S+)", descriptions[int(number)]))
        if (
            fields.get("po", "abr") not in ("abr", "suffix", "prefix")
            and word[1:] == word[1:].lower()
        ):
            yield _Headword(word, fields["po"], fields.get("st", word), _cut(word, fields))


def _cut(word: str, fields: Mapping[str, str]) -> int:
    """The main joint is given as an offset in bytes, or as `vas|út||állomás`."""
    joints = fields.get("hy", "")
    if joints.isdigit():
        return len(word.encode()[: int(joints)].decode(errors="ignore"))
    if joints.replace("|", "") == word and "|" in joints:
        return len(joints.partition("||" if "||" in joints else "|")[0].replace("|", ""))
    return 0


def _lemmas(
    headwords: list[_Headword], grammar: SuffixGrammar, frequencies: Mapping[str, float]
) -> Iterator[Lemma]:
    verbs = {each.word for each in headwords if each.pos == "vrb" and each.word == each.lemma}

    def cited(lemma: str, word_class: str) -> str:
        """The dictionary lists `dolgoz` beside `dolgozik`; the commoner one stands for both."""
        stem = lemma.removesuffix("ik")
        if word_class != "verb" or not {stem, f"{stem}ik"} <= verbs:
            return lemma
        return max(f"{stem}ik", stem, key=lambda word: frequencies.get(word, 0))

    for word, pos, lemma, _ in headwords:
        word_class = _CLASSES.get(pos, PARTICLE)
        if word_class == PARTICLE or pos == "noun_pron" or _LETTER.fullmatch(word):
            yield Lemma(word, PARTICLE)
            if pos == "noun_pron" and word == lemma:
                yield Lemma(word, word_class)
        elif word == lemma:
            yield Lemma(cited(lemma, word_class), word_class)
        elif stem := _irregular_stem(word, lemma, word_class, grammar):
            yield Lemma(cited(lemma, word_class), word_class, (stem,))
        else:
            yield Lemma(word, PARTICLE if word_class == "verb" else word_class)


def _irregular_stem(word: str, lemma: str, word_class: str, grammar: SuffixGrammar) -> str | None:
    """The stem of a listed form: `lov` for the plural `lovak` of `ló`."""
    if not lemma.isalpha():
        return None
    plural = re.fullmatch(r"(.+[^aáeéiíoóöőuúüű])[aeoö]k", word)
    if plural and word_class != "verb" and abs(len(plural[1]) - len(lemma)) <= 1:
        return plural[1]
    parse = grammar.parse(lemma, word, word_class)
    return parse.stem if parse and parse.suffixes and parse.stem[-1] not in "íúűőó" else None


def _readings(
    word: str, index: LemmaIndex, preverbs: list[str], frequency: float
) -> list[Candidate]:
    found = index.readings(word)
    for prefix in preverbs:
        if word.startswith(prefix):
            rest = index.readings(word.removeprefix(prefix))
            found += [_prefixed(prefix, "preverb", r) for r in rest if r.word_class == "verb"]
    if word.startswith("leg"):
        rest = _readings(word.removeprefix("leg"), index, preverbs, 0)
        found += [_prefixed("leg", "superlative", r) for r in rest if "bb" in "".join(r.morphemes)]
    if frequency < _COMMON_PARTICLE:
        found = [reading for reading in found if reading.word_class != PARTICLE] or found
    return sorted(set(found))


def _prefixed(prefix: str, label: str, reading: Candidate) -> Candidate:
    labels, morphemes = (label, *reading.labels), (f"{prefix}#", *reading.morphemes)
    return reading._replace(labels=labels, morphemes=morphemes)


def _listed_compounds(
    headwords: list[_Headword], choice: Choice, excess: float
) -> dict[str, tuple[str, ...]]:
    totals = choice.lemma_frequencies
    found: dict[str, tuple[str, ...]] = {}
    for word, _, lemma, cut in headwords:
        if word == lemma and word.islower() and word in totals and 0 < cut < len(word):
            parts = [choice.best.get(part) for part in (word[:cut], word[cut:])]
            known = [part for part in parts if part and part.lemma.islower()]
            if len(known) == 2 and totals[word] <= excess * min(totals[p.lemma] for p in known):
                found[word] = (*known[0].morphemes, *known[1].morphemes)
    return found


def _new_compounds(words: list[str], choice: Choice) -> dict[str, tuple[str, ...]]:
    """The words without a reading that are a noun or adjective, and then a form of another."""
    nominal = {
        word: reading
        for word, reading in choice.best.items()
        if reading.lemma.islower()
        and reading.word_class != PARTICLE
        and (reading.word_class != "verb" or {"action", "participle"} & set(reading.labels))
    }
    totals = choice.lemma_frequencies
    heads = likeliest((word, Part(r.morphemes, totals[r.lemma])) for word, r in nominal.items())
    modifiers = {word: heads[word] for word in heads if set(nominal[word].labels) <= _UNINFLECTED}
    splitter = CompoundSplitter(modifiers, heads)
    splits = {word: splitter.split(word) for word in words}
    return {word: (*s[0].morphemes, *s[1].morphemes) for word, s in splits.items() if s}
