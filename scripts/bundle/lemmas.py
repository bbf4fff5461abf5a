"""From a list of lemmas to the morphemes of the words in use, by a grammar's suffixes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice

from bundle.common import derivations
from morphpiece.core.language import orthography
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.entry import Morphemes
from morphpiece.table.grammar.definition import PARTICLE, Grammar
from morphpiece.table.grammar.lexicon import NAME_SHARE, frequent_words, function_words
from morphpiece.table.grammar.paradigms import SuffixGrammar
from morphpiece.table.grammar.ranking import Candidate, Lemma, LemmaIndex, Readings, choose
from morphpiece.table.grammar.reading import read_grammar

# An unlisted word is a noun if it is so long, and so many other unknown words are its forms.
_SHORTEST_NOUN, _LEAST_FORMS = 4, 2
_MOST_EXCESS = 3
# No table has room for more.
_MOST_WORDS = 150_000


class Reader:
    """The recipe names no grammar, or the builder would read every word a second time."""

    def __init__(self, context: Workspace) -> None:
        self.grammar: Grammar = read_grammar(context.folder / "grammar.toml")
        self.suffixes = SuffixGrammar(self.grammar)
        self.used = frequent_words(context.frequencies, self.grammar)
        self.particles = function_words(context.language)
        self._frequencies = context.frequencies
        self._capitalized = orthography(context.language).capitalized

    def index(self, lemmas: Iterable[Lemma]) -> LemmaIndex:
        return LemmaIndex(lemmas, self.suffixes)

    def entries(
        self,
        lemmas: Collection[Lemma],
        *,
        productive: Collection[str] = (),
        unread: Iterable[str] = (),
        given: Readings | None = None,
        allows: Callable[[str, Candidate], bool] = lambda word, reading: True,
    ) -> dict[str, Morphemes]:
        """Each word's likeliest reading. A lemma is split further at the `productive` slots.

        `given` adds words, with any readings that no suffix makes. Those in `unread` are roots if
        they have no reading.
        """
        given = given or {}
        rare = dict.fromkeys([*(lemma.word.lower() for lemma in lemmas), *given, *self.particles])
        shares = dict.fromkeys(rare, self._frequencies.floor / 10)
        shares |= {word: self.used[word] for word in shares if word in self.used}
        shares |= islice(self.used.items(), _MOST_WORDS)
        index = self.index(lemmas)
        readings = {
            word: [*(r for r in index.readings(word) if allows(word, r)), *given.get(word, ())]
            for word in shares
        }
        readings |= {word: [Candidate(word, PARTICLE, (), (word,))] for word in self.particles}
        readings |= {word: [Candidate(word, "noun", (), (word,))] for word in self.grammar.roots}
        readings |= self._on_new_nouns([word for word, found in readings.items() if not found])
        readings = {word: self._in_its_case(word, readings[word]) for word in shares}
        choice = choose(readings, shares)
        entries: dict[str, tuple[str, ...]] = {word: (word,) for word in unread}
        entries |= {word: reading.morphemes for word, reading in choice.best.items()}
        entries |= derivations(
            choice, readings, lambda each: set(each.labels) <= set(productive), excess=_MOST_EXCESS
        )
        respelled = {f"#{old}": f"#{new}" for old, new in self.grammar.respelled.items()}
        return {
            word: tuple(respelled.get(morpheme, morpheme) for morpheme in morphemes)
            for word, morphemes in entries.items()
        }

    def _is_name(self, word: str) -> bool:
        return self._frequencies.capital_share(word) >= NAME_SHARE

    def _in_its_case(self, word: str, readings: list[Candidate]) -> list[Candidate]:
        """A word that is seen in lower case is no name's form, if it can be another's."""
        is_name = self._is_name(word)
        return [each for each in readings if each.lemma[0].isupper() == is_name] or readings

    def _on_new_nouns(self, unknown: list[str]) -> Mapping[str, list[Candidate]]:
        index = self.index(
            Lemma(self._capitalized(word) if self._is_name(word) else word, "noun")
            for word in unknown
            if len(word) >= _SHORTEST_NOUN
        )
        readings = {word: index.readings(word) for word in unknown}
        forms = Counter(
            lemma for found in readings.values() for lemma in {r.lemma for r in found if r.labels}
        )
        nouns = {lemma for lemma, count in forms.items() if count >= _LEAST_FORMS}
        nouns -= {
            noun
            for noun in nouns
            if any(each.labels and each.lemma in nouns for each in readings[noun.lower()])
        }
        return {word: [r for r in found if r.lemma in nouns] for word, found in readings.items()}
