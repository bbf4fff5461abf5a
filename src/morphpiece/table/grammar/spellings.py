"""Sharing a folded word's frequency among the spellings that a dictionary has for it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping

import regex

from morphpiece.core.letters import caseless
from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.paradigms import Lexeme, Paradigms
from morphpiece.table.grammar.usage import LISTED_NAME_SHARE, Usage

# After a word or a comma, a capital belongs to the word and not to the sentence.
_INNER_WORD = regex.compile(r"(?<=[\p{Ll},] )\p{L}+")
_SWISS_SS = regex.compile(r"(?:ei|ie|au|äu|eu)ss")
# The guess from a lexeme's other forms weighs as much as this many occurrences in the text.
_GUESS_WEIGHT = 2
# Below this share, a name is left to be read as the capitalised form of a common word.
LEAST_NAME_SHARE = 0.3
LEAST_RIVAL_SHARE = 0.02
_MOST_FORM_SHARE = 0.7
_UNSURE_SHARE = 0.1


def inner_words(lines: Iterable[str]) -> Counter[str]:
    """How often each spelling stands inside a sentence."""
    return Counter(word for line in lines for word in _INNER_WORD.findall(line))


def weighed_lexicon(
    readings: Mapping[str, Lexeme],
    frequency: Callable[[str], float],
    usage: Usage,
    paradigms: Paradigms,
) -> Lexemes:
    """The lexicon of `readings`, less the spellings that a rival leaves too small a share."""
    rivals, written = defaultdict(list), usage.written
    for word in sorted(readings):
        rivals[caseless(word)].append(word)
    # What a lexeme is sure of: the forms that no other lexeme spells alike.
    sure: defaultdict[Lexeme, float] = defaultdict(lambda: 1e-8)
    for words in rivals.values():
        if len(lexemes := {readings[word] for word in words}) == 1:
            sure[lexemes.pop()] += frequency(words[0])

    # Every form of a common word may be some surname's too, and a name is the less likely.
    common: defaultdict[Lexeme, float] = defaultdict(float)
    for word in sorted(readings) if not paradigms.capital_parts else ():
        common[readings[word]] += frequency(word) if word.islower() else 0.0
    lexicon = Lexemes(paradigms)
    for words in rivals.values():
        if len(words) == 1:
            lexicon.add(words[0], readings[words[0]], frequency(words[0]))
            continue
        guesses = [
            max(sure[lexeme], _UNSURE_SHARE * (common[lexeme] - frequency(word)))
            * _plausibility(word, lexeme)
            for word, lexeme in ((word, readings[word]) for word in words)
        ]
        total = _GUESS_WEIGHT + sum(written[word] for word in words)
        for word, guess in zip(words, guesses, strict=True):
            share = (written[word] + _GUESS_WEIGHT * guess / sum(guesses)) / total
            if paradigms.is_name(readings[word]) and _is_name_in_use(word, readings, common, usage):
                share = max(share, usage.frequencies.capital_share(word), LEAST_NAME_SHARE)
            if share >= _least_share(word, readings, paradigms):
                lexicon.add(word, readings[word], share * frequency(words[0]))
    return lexicon


def _is_name_in_use(
    name: str, readings: Mapping[str, Lexeme], common: Mapping[Lexeme, float], usage: Usage
) -> bool:
    """It is seen with its capital, or is too frequent for the form that it is spelled like."""
    rival, seen = readings.get(name.lower()), usage.frequencies.of(name)
    if rival and rival.lemma != name.lower() and seen > _MOST_FORM_SHARE * common.get(rival, 0.0):
        return True
    return usage.frequencies.capital_share(name) >= LISTED_NAME_SHARE


def _least_share(word: str, readings: Mapping[str, Lexeme], paradigms: Paradigms) -> float:
    """Where nouns have capitals, a dictionary lists nearly every word as a noun too."""
    if not paradigms.capital_parts:
        return 0.0 if word.islower() else LEAST_NAME_SHARE
    lemma = readings[word].lemma
    small = readings.get(lemma.lower())
    # A verb has all the forms of its noun in -e (`Frage`, `Fragen`), so no share could show it.
    is_verbal_noun = not word.islower() and lemma.endswith("e") and small and small.part == "verb"
    return 0.0 if is_verbal_noun else LEAST_RIVAL_SHARE


def _plausibility(word: str, lexeme: Lexeme) -> float:
    """Folding makes ß and ss alike. The standard has ß after a diphthong, or as its lemma does."""
    is_variant = _SWISS_SS.search(word) or ("ß" in word) != ("ß" in lexeme.lemma)
    return 0.05 if is_variant else 1.0
