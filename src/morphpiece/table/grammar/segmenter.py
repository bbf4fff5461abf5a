"""The morphemes of a form of a lexeme: its inflection around the lexeme's own formation."""

from collections.abc import Collection
from functools import cache

from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.paradigms import Affixes, Lexeme
from morphpiece.table.grammar.word_formation import Compounds, Derivations, Fronted, Suffixed

Morphemes = tuple[str, ...]


class LexemeSegmenter:
    def __init__(
        self, lexicon: Lexemes, attested: Collection[tuple[str, str]], roots: Collection[str]
    ) -> None:
        """`attested` holds pairs of a parent and its derivative. `roots` are made of no others."""
        self._paradigms = lexicon.paradigms
        self._derivations = Derivations(lexicon, attested)
        self._compounds = Compounds(lexicon)
        self._roots = roots
        self._stems: dict[Lexeme, Morphemes] = {}
        self.step = cache(self._step)

    def morphemes(self, word: str, lexeme: Lexeme) -> Morphemes | None:
        """The morphemes of a form of `lexeme`, or None if the grammar cannot make it."""
        bound = self._paradigms.grammar.bound_stems and self._paradigms.inflects(lexeme)
        if word.lower() == lexeme.lemma.lower() and not bound:
            return self._stem(lexeme)
        step = self.step(lexeme)
        if isinstance(step, Fronted) and word.lower().startswith(step.letters):
            # The parent inflects, behind the prefix or the modifier: auf# ge# nehmen #en.
            rest = self.morphemes(word[len(step.letters) :], step.parent)
            if rest:
                return self._front(step) + rest
        affixes = self._affixes(word, lexeme)
        if affixes is None or not (bound or affixes.prefixes or affixes.suffixes):
            return None
        return affixes.prefixes + self._stem(lexeme) + affixes.suffixes

    def _affixes(self, word: str, lexeme: Lexeme) -> Affixes | None:
        paradigms, base = self._paradigms, self._base(lexeme)
        if base == paradigms.base(lexeme):
            affixes = paradigms.affixes(word, lexeme)
        else:
            affixes = paradigms.affixes(word, lexeme, base)
        if affixes:
            return affixes
        # A lemma may be of two parts of speech, as `deber` is.
        for other in paradigms.lexemes(lexeme.lemma):
            is_alike = paradigms.stem(other) == paradigms.stem(lexeme)
            if is_alike and (affixes := paradigms.affixes(word, other)):
                return affixes
        return paradigms.irregular_affixes(word, lexeme)

    def _step(self, lexeme: Lexeme) -> Suffixed | Fronted | None:
        """The last step in making a lexeme, unless it is a root."""
        if lexeme.lemma in self._roots:
            return None
        return (
            self._derivations.step(lexeme)
            or self._derivations.inflected(lexeme)
            or self._compounds.step(lexeme, self._derivations.families[lexeme])
        )

    def _stem(self, lexeme: Lexeme) -> Morphemes:
        """The morphemes that all forms of a lexeme share."""
        if lexeme not in self._stems:
            # Set first, so that a lexeme which is made of itself ends as a root.
            self._stems[lexeme] = (self._paradigms.stem(lexeme),)
            step = self.step(lexeme)
            if isinstance(step, Suffixed):
                self._stems[lexeme] = self._stem(step.parent) + step.suffixes
            elif step:
                self._stems[lexeme] = self._front(step) + self._stem(step.parent)
        return self._stems[lexeme]

    def _front(self, step: Fronted) -> Morphemes:
        return (self._stem(step.modifier) if step.modifier else ()) + step.morphemes

    def _base(self, lexeme: Lexeme) -> str:
        step = self.step(lexeme)
        if isinstance(step, Fronted):
            return step.letters + self._base(step.parent)
        return self._paradigms.base(lexeme)
