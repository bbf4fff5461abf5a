"""Finding a word that is not written as the table and the analyzer know it."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from morphpiece.core.engine import Engine
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, Role, role_of
from morphpiece.core.routing import Reading
from morphpiece.io.forks import cached_property
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter

_MOST_GUESSES = 8
_WORDS_SAMPLED = 4000
_LEAST_SHARE = 0.002
"""Of the table's words that have a letter, for it to be tried in a word that is not listed."""


class Respeller:
    def __init__(self, model: Model, engine: Engine, folding: Folding) -> None:
        self._morphology, self._engine = model.morphology, engine
        self.fold = Rewriter(folding)

    def read_folded(self, folded: str) -> Reading | None:
        """The reading of a word that folds to this. A listed word wins, and then the commoner."""
        if len(folded) > MAX_WORD_CHARACTERS:
            return None
        listed = self._listed.get(folded)
        for spelling in [listed] if listed else islice(self._spellings(folded), _MOST_GUESSES):
            if fields := self._engine.read(spelling) or self._engine.read(self._title(spelling)):
                return Reading(*fields)
        return None

    def _spellings(self, folded: str) -> Iterator[str]:
        """The word with letters that folding takes away put back: none, one, or all of a kind."""
        word = f"{folded[:-1]}ς" if folded.endswith("σ") else folded
        yield word
        everywhere = word
        for plain, letter in self._lost_letters:
            everywhere = everywhere.replace(plain, letter) if len(plain) > 1 else everywhere
            at = len(word)
            while (at := word.rfind(plain, 0, at)) >= 0:
                yield word[:at] + letter + word[at + len(plain) :]
        yield everywhere

    def _title(self, word: str) -> str:
        return self._morphology.recase(word, 0) if self._morphology.casings else word

    @cached_property
    def _listed(self) -> dict[str, str]:
        lookup = self._morphology.lookup
        stems = [name for name in lookup.morphemes.texts if role_of(name) is Role.STEM]
        rows = range(len(lookup.words))
        by_use = sorted(rows, key=lookup.frequencies.__getitem__) if lookup.frequencies else rows
        words = [*stems, *map(lookup.words.texts.__getitem__, by_use)]
        return dict(zip(self.fold(words), words, strict=True))

    @cached_property
    def _lost_letters(self) -> list[tuple[str, str]]:
        """Each after what it folds to, the commonest first."""
        words = self._morphology.lookup.words
        sample = list(map(words.text, range(0, len(words), 1 + len(words) // _WORDS_SAMPLED)))
        counts = Counter(chain.from_iterable(dict.fromkeys(word[1:]) for word in sample))
        usual = [each for each, count in counts.most_common() if count > _LEAST_SHARE * len(sample)]
        pairs = zip(self.fold(usual), usual, strict=True)
        return [(plain, letter) for plain, letter in pairs if plain and plain != letter]
