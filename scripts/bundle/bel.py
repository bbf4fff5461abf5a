"""Belarusian: the Hunspell dictionary, whose headwords are stems of paradigms and not lemmas.

It lists `скажу` apart from `сказаць`, and `гады` apart from `год`. The grammar joins them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from bundle import tesseract
from morphpiece.core.letters import shared_start
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.building.overrides import read_overrides
from morphpiece.table.grammar.lexicon import function_words
from morphpiece.table.grammar.paradigms import Lexeme, Paradigms
from morphpiece.table.grammar.ranking import Lemma, LemmaIndex
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.sources import read_rows

# The flags that only a whole paradigm has: of a singular, an adjective, or a past tense.
_NOUN, _ADJECTIVE, _VERB = set("DEHOT"), set("VZS"), set("fjmq")
_FEMININE = set("DE")
# Of the words without flags, these are nominatives and those are infinitives.
_BARE = {
    "noun": re.compile(".{2,}[^аеёіоуыэюя](?<![аіыя][мх]|[ео]й)"),
    "verb": re.compile(".{2,}([сз]ці|[гк]чы|цца)"),
}
_INFINITIVE = re.compile(r"(ць|[сз]ці|чы|цца|ціся|чыся)$")
_FROM_FIRST_PERSON = (("ую", "аваць"), ("юю", "яваць"), ("ю", "ць"), ("у", "уць"))
_REFLEXIVE = ("ся", "цца")
_LEAST_FAMILY, _WHOLE_FAMILY = 2, 12


def frequencies(context: Workspace) -> Iterator[tuple[str, float]]:
    """Short names and Russian words crowd the list. A common word is met with many endings."""
    guessed = dict(tesseract.frequencies(context, package="tesseract-ocr-bel"))
    small = {word.lower() for word in guessed}
    families = Counter(
        word[:end] for word in small for end in range(max(len(word) - 4, 3), len(word) + 1)
    )
    particles = function_words(context.language)
    for word, weight in guessed.items():
        family = min(families[word.lower()[: max(len(word) - 2, 4)]], _WHOLE_FAMILY)
        if word not in particles:
            weight *= max(len(word), 3) * (max(family, _LEAST_FAMILY) / _WHOLE_FAMILY) ** 2 / 3
        spellings = {word, word.replace("'", "’"), word.replace("’", "'")}
        yield from ((spelling, weight) for spelling in sorted(spellings))


def lemmas(context: Workspace) -> Iterator[tuple[str, str]]:
    path = context.package("hunspell-be") / "usr" / "share" / "hunspell" / "be_BY.dic"
    paradigms, used = Paradigms(context.grammar, context.language), context.frequencies
    groups = defaultdict(set)
    for row in read_rows(path, language=context.language, frequencies=used):
        if isinstance(row, Inflection) and not row.pieces and row.word[1:] == row.word[1:].lower():
            groups[row.line].add(_with_u(row.word))
    lines = path.read_text("utf-8").splitlines()
    forms: defaultdict[Lexeme, set[str]] = defaultdict(set)
    orphans = []
    for line, words in groups.items():
        headword, _, letters = lines[line - 1].partition("/")
        flags = set(letters)
        if context.grammar.word.fullmatch(headword):
            if lexeme := _lexeme(_with_u(headword), flags):
                forms[lexeme] |= words
            else:
                orphans.append((_with_u(headword), flags, words))
    # A word with a changing stem has its lemma on a line of its own.
    bare = [
        Lexeme(word, part)
        for word, flags, _ in orphans
        for part, pattern in _BARE.items()
        if not flags and pattern.fullmatch(word)
    ]
    owners = _Owners([*forms, *bare], paradigms)
    weights = {lexeme: sum(map(used.of, sorted(words))) for lexeme, words in forms.items()}
    nominatives = set(bare)
    for headword, flags, words in orphans:
        votes = Counter(lexeme for word in words for lexeme in owners.of(word))
        # A singular's paradigm is listed under its genitive, unless it is a neuter's own.
        own = Lexeme(headword, "noun" if flags & _NOUN else "")
        ranked = (
            (count, shared_start(each.lemma, headword), weights.get(each, 0), each)
            for each, count in votes.items()
            if 2 * count > len(words) and (flags or len(headword) > 3)
            if each in nominatives or not own.part
        )
        forms[max(ranked, default=(own,))[-1]] |= words
    yield "lemma", "form"
    yield from _rows(forms, paradigms, context)


def _rows(
    forms: Mapping[Lexeme, set[str]], paradigms: Paradigms, context: Workspace
) -> Iterator[tuple[str, str]]:
    """A function word is no lemma's form, and a corrected word is a form of its own stem alone."""
    particles = function_words(context.language)
    corrected = read_overrides(context.recipe.overrides).entries
    yield from ((word, word) for word in sorted(particles))
    for lexeme, words in sorted(forms.items()):
        lemma, base = lexeme.lemma, paradigms.base(lexeme)
        is_used = any(map(context.frequencies.of, words)) or ("'" in lemma and lemma.islower())
        for word in sorted(words) if is_used and lemma.lower() not in particles else ():
            is_reflexive = lexeme.part == "verb" and word.endswith(_REFLEXIVE)
            own = re.sub("ць$", "цца", lemma) if is_reflexive else lemma
            is_own = word not in corrected or base in corrected[word].morphemes
            if is_own and word.lower() not in particles:
                yield from ((own, each) for each in _spellings(word) if each not in particles)


def _lexeme(headword: str, flags: set[str]) -> Lexeme | None:
    if flags & _VERB:
        if _INFINITIVE.search(headword):
            return Lexeme(headword, "verb")
        word = headword.removesuffix("ся")
        for ending, infinitive in _FROM_FIRST_PERSON:
            if word.endswith(ending):
                return Lexeme(word.removesuffix(ending) + infinitive, "verb")
    if flags & _ADJECTIVE:
        return Lexeme(headword, "adjective")
    is_genitive = headword.endswith(("а", "я")) and not flags & _FEMININE
    return Lexeme(headword, "noun") if flags & _NOUN and not is_genitive else None


class _Owners:
    """The lexemes that the grammar can make a word of."""

    def __init__(self, lexemes: Collection[Lexeme], paradigms: Paradigms) -> None:
        self._lexemes = defaultdict(list)
        for lexeme in lexemes:
            if lexeme.lemma.islower():
                self._lexemes[paradigms.base(lexeme), lexeme.part].append(lexeme)
        self._index = LemmaIndex((Lemma(*base) for base in self._lexemes), paradigms.suffixes)

    def of(self, word: str) -> set[Lexeme]:
        readings = self._index.readings(word) if word.islower() else ()
        return {lexeme for reading in readings for lexeme in self._lexemes[reading[:2]]}


def _with_u(word: str) -> str:
    """After a vowel, a word's first у is written ў."""
    return re.sub("^ў", "у", word)


def _spellings(word: str) -> list[str]:
    return list(dict.fromkeys([word, re.sub("^у", "ў", word), word.replace("'", "’")]))
