"""From a dictionary's readings to each frequent word's morphemes, for inflecting languages."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice

from bundle.context import Workspace
from bundle.lexicon import Lexemes, add_missing_forms, add_missing_lexemes
from bundle.paradigms import UNINFLECTED, Affixes, Lexeme, Paradigms
from bundle.spellings import inner_words, weighed_lexicon
from bundle.word_formation import Compounds, Derivations, Fronted, Suffixed
from morphpiece.table.rows import Derivation, Segmentation
from morphpiece.text.morphemes import Role, role_of

# Enough to fill a table once names, foreign words and misspellings have dropped out.
MOST_WORDS = 260_000
# An unlisted word is no name if it is this frequent, or the text has it in lower case.
COMMON_WORD = 1e-4
LEAST_ROOT_FREQUENCY = 1e-6

Morphemes = tuple[str, ...]


def frequent_words(context: Workspace, paradigms: Paradigms) -> dict[str, float]:
    """The folded words to analyse, the most frequent first."""
    ranked = sorted(context.frequencies.items(), key=lambda item: (-item[1], item[0]))
    return dict(islice((item for item in ranked if paradigms.word.fullmatch(item[0])), MOST_WORDS))


def segmentations(
    context: Workspace,
    paradigms: Paradigms,
    frequencies: Mapping[str, float],
    readings: Mapping[str, Lexeme],
) -> Iterator[Segmentation]:
    """An entry for each word of `frequencies` that `readings` or analogy explains."""
    written = inner_words(line for text in context.recipe.texts for line in context.lines(text))
    attested = {
        (row.parent, row.word) for row in context.rows("morphynet") if isinstance(row, Derivation)
    }
    # A dictionary's word that is no form of its lemma (`fue`, `casita`) stands for itself.
    lexicon = weighed_lexicon(readings, frequencies, written, paradigms)
    listed = set(lexicon.readings)
    segmenter = LexemeSegmenter(lexicon, attested)
    for word, lexeme in list(lexicon.readings.items()):
        if segmenter.morphemes(word, lexeme) is None:
            lexicon.readings[word] = Lexeme(word, UNINFLECTED)

    frames = lexicon.usual_frames()
    add_missing_forms(lexicon, lexicon.unknown(frequencies), frames)
    _add_missing_compounds(lexicon, lexicon.unknown(frequencies))
    add_missing_lexemes(lexicon, lexicon.unknown(frequencies), frames)
    unexplained = lexicon.unknown(frequencies)
    for word, frequency in unexplained.items():
        lexicon.add(word, Lexeme(word, UNINFLECTED), frequency)

    listed.update(word for pair in attested for word in pair)
    segmenter = LexemeSegmenter(lexicon, attested)
    entries = {
        word: segmenter.morphemes(word, lexeme) or (word,)
        for word, lexeme in lexicon.readings.items()
    }
    for word, frequency in unexplained.items():
        if len(entries[word]) == 1 and not _is_root(word, frequency, listed, written):
            del entries[word]
    # A stem has the same ids wherever it stands, so a word that is spelled like one stays whole.
    stems = {stem for split in entries.values() for stem in split if role_of(stem) is Role.STEM}
    for word, morphemes in sorted(entries.items()):
        yield Segmentation(word, (word,) if word in stems else morphemes, True, "", 0)


def _add_missing_compounds(lexicon: Lexemes, unknown: Mapping[str, float]) -> None:
    compounds = Compounds(lexicon)
    for folded, frequency in unknown.items():
        if reading := compounds.reading(folded, frequency):
            lexicon.add(*reading, frequency)


def _is_root(word: str, frequency: float, listed: set[str], written: Counter[str]) -> bool:
    is_small = word in listed or written[word] > written[word.title()] + written[word.upper()]
    return frequency >= (LEAST_ROOT_FREQUENCY if is_small else COMMON_WORD)


class LexemeSegmenter:
    def __init__(self, lexicon: Lexemes, attested: set[tuple[str, str]]) -> None:
        self.paradigms = lexicon.paradigms
        self.derivations = Derivations(lexicon, attested)
        self.compounds = Compounds(lexicon)
        self.roots = set(self.paradigms.settings.get("roots", "").split())
        self.step = cache(self._step)
        self.stem = cache(self._stem)

    def morphemes(self, word: str, lexeme: Lexeme) -> Morphemes | None:
        """The morphemes of a form of `lexeme`, or None if the grammar cannot make it."""
        bound = self.paradigms.bound_stems and self.paradigms.inflects(lexeme)
        if word.lower() == lexeme.lemma.lower() and not bound:
            return self.stem(lexeme)
        step = self.step(lexeme)
        if isinstance(step, Fronted) and word.lower().startswith(step.letters):
            # The parent inflects, behind the prefix or the modifier: auf# ge# nehmen #en.
            rest = self.morphemes(word[len(step.letters) :], step.parent)
            if rest:
                return self._front(step) + rest
        affixes = self._affixes(word, lexeme)
        if affixes is None or not (bound or affixes.prefixes or affixes.suffixes):
            return None
        return affixes.prefixes + self.stem(lexeme) + affixes.suffixes

    def _affixes(self, word: str, lexeme: Lexeme) -> Affixes | None:
        paradigms = self.paradigms
        if affixes := paradigms.affixes(word, lexeme, self._base(lexeme)):
            return affixes
        # A lemma may be of two parts of speech, as `deber` is; a base belongs to one.
        for other in () if paradigms.bound_stems else paradigms.lexemes(lexeme.lemma):
            if affixes := paradigms.affixes(word, other):
                return affixes
        return paradigms.irregular_affixes(word, lexeme)

    def _step(self, lexeme: Lexeme) -> Suffixed | Fronted | None:
        if lexeme.lemma in self.roots:
            return None
        frequency = self.derivations.families[lexeme]
        return self.derivations.step(lexeme) or self.compounds.step(lexeme, frequency)

    def _stem(self, lexeme: Lexeme) -> Morphemes:
        """The morphemes that all forms of a lexeme share."""
        step = self.step(lexeme)
        if step is None:
            return (self.paradigms.base(lexeme) if self.paradigms.bound_stems else lexeme.lemma,)
        if isinstance(step, Suffixed):
            return self.stem(step.parent) + step.suffixes
        return self._front(step) + self.stem(step.parent)

    def _front(self, step: Fronted) -> Morphemes:
        return (self.stem(step.modifier) if step.modifier else ()) + step.morphemes

    def _base(self, lexeme: Lexeme) -> str:
        step = self.step(lexeme)
        if isinstance(step, Fronted):
            return step.letters + self._base(step.parent)
        return self.paradigms.base(lexeme)
