"""The analysis of a word in any spelling, which `analyze`, `explain` and `segment` share."""

import re

from morphpiece.analysis import Analysis
from morphpiece.core.engine import Engine, WordMap
from morphpiece.core.language import APOSTROPHES
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS, Role, marked
from morphpiece.core.normalize import Normalizer
from morphpiece.core.pretokenize import JOINER, SUFFIX_MARK, SYMBOL, Unit
from morphpiece.core.vocabulary import Kind
from morphpiece.io.forks import cached_property
from morphpiece.spelling.usual import MAX_WRITTEN_CHARACTERS, NO_WIDTH_SPACE, Speller, tidied

_SHARE_OF_ROOM = 3
_BYTES_FOR_A_WORD, _BYTES_FOR_A_CHARACTER = 350, 10
_SIGNS = "'’\"״-"
"""What a scanner may take for part of a word, the usual first."""
_APOSTROPHE_LETTERS = str.maketrans("ʼʻʹ", "'''")
# An apostrophe that is a letter, or signs inside a word. A set first makes the search quick.
_MAY_HAVE_LINK = re.compile(r"[\Wʼʻʹ](?:(?<=[ʼʻʹ])|(?<=\w\W)\W*+\w)").search
_WITH_APOSTROPHE_LETTER = re.compile(r"\b[^\Wʼʻʹ]++[ʼʻʹ]\w++")
# These three read the scanner's classes.
_LINKED = re.compile("(?<![LCED])[LCED]++(?:[OJM]++[LC][LCED]*+)++")
_LINK = re.compile("[OJM]++")
_SUFFIX = re.compile("(?<=[LCED])M[LC][LCE]*+(?!J[LC])")

Cache = WordMap[Analysis]
"""By the word as it was written."""


class Analyses:
    def __init__(
        self, model: Model, engine: Engine, normalizer: Normalizer, cache: Cache, room: int
    ) -> None:
        """The tokenizer looks into `cache` itself. `room` is its limit on caches, in bytes."""
        self._model, self._engine, self._normalizer = model, engine, normalizer
        self._cache, self._room, self._used = cache, room // _SHARE_OF_ROOM, 0
        self.speller = Speller(model, engine)

    def __getitem__(self, word: str) -> Analysis:
        return self._cache.get(word) or self.add(word)

    def add(self, word: str) -> Analysis:
        """Of a word that is not in the cache."""
        if not isinstance(word, str):
            raise TypeError(f"a word is str, not {type(word).__name__}")
        analysis = self.find(self._normalizer(word) if self._normalizer.steps else word, word)
        if (length := len(word)) <= MAX_WORD_CHARACTERS:
            self._used += _BYTES_FOR_A_WORD + _BYTES_FOR_A_CHARACTER * length
            if self._used > self._room:
                self._used = 0
                self._cache.clear()
            self._cache.setdefault(word, analysis)
        return analysis

    def find(self, normal: str, word: str) -> Analysis:
        """Of a word and its normalised form, without the cache."""
        if found := self._engine.analyze(normal, Analysis):
            if usual := self.speller.better(normal, found.source == "table"):
                return self._known(usual, word) or found
            return found if normal == word else self.as_written(found, normal, word)
        if usual := self.speller.usual(normal):
            found = self._known(usual, word)
        elif not (normal.isalpha() and normal.isascii()):
            found = self._with_suffix(normal, word)
        if found or not word:
            return found or Analysis((), (), "fallback")
        return Analysis((tidied(normal) or word,), ((0, len(word)),), "fallback")

    def exact(self, word: str) -> Analysis:
        """As the encoder reads the word, in no other spelling."""
        whole = Analysis((word,), ((0, len(word)),), "fallback")
        return self._known(self._normalizer(word), word) or (whole if word else self[word])

    def as_written(self, analysis: Analysis, usual: str, word: str) -> Analysis:
        """The analysis of `usual`, with spans in `word`."""
        if usual == word:
            return analysis
        spans = self.speller.carried(analysis.spans, usual, word)
        return Analysis(analysis.morphemes, spans, analysis.source)

    def relinked(self, text: str) -> str:
        """Text with no white space, respelled where the scanner would cut a word apart."""
        if not _MAY_HAVE_LINK(text):
            return text
        if not text.isascii():
            text = _WITH_APOSTROPHE_LETTER.sub(self._with_apostrophe, text)
        for pattern, usual in ((_LINKED, self._usual_links), (_SUFFIX, self._usual_suffix)):
            parts: list[str] = []
            end = 0
            for found in pattern.finditer(self._model.scanner.classes(text)):
                parts += text[end : found.start()], usual(text, found)
                end = found.end()
            text = "".join([*parts, text[end:]])
        return text

    def suffixes(self, clitic: str) -> tuple[list[str], list[str]]:
        """The morphemes of such as `'dan`, and the characters of each."""
        mark, *rest = (self._model.vocabulary.tokens[at] for at in self._model.clitics[clitic])
        suffixes = [token.text for token in rest if token.kind is Kind.SUFFIX] or [mark.text[1:]]
        surfaces = [clitic[0] + suffixes[0], *suffixes[1:]]
        return [marked(surface, Role.SUFFIX) for surface in surfaces], surfaces

    def _known(self, usual: str, word: str) -> Analysis | None:
        found = self._engine.analyze(usual, Analysis)
        return found and self.as_written(found, usual, word)

    def _with_suffix(self, normal: str, word: str) -> Analysis | None:
        """A known word, and suffixes that a mark sets off: `Ankara'dan`."""
        if len(normal) > MAX_WRITTEN_CHARACTERS or not _MAY_HAVE_LINK(normal):
            return None
        text = self.relinked(tidied(normal))
        units = list(self._model.scanner.units(text, self._model.clitics))
        if len(units) != 2 or units[0].kind is not Kind.STEM or not is_suffix(units[1]):
            return None
        head, clitic = units[0].text, self._listed_suffix(units[1].text) or units[1].text
        if (stem := self[head]).source == "fallback":
            return None
        suffixes, surfaces = self.suffixes(clitic)
        spans = list(stem.spans)
        for surface in surfaces:
            spans.append((spans[-1][1], spans[-1][1] + len(surface)))
        analysis = Analysis((*stem.morphemes, *suffixes), tuple(spans), stem.source)
        return self.as_written(analysis, head + clitic, word)

    def _with_apostrophe(self, found: re.Match[str]) -> str:
        """These apostrophes are letters to the scanner, as they are in Uzbek."""
        word = found[0]
        is_known = self._engine.read(word) or self.speller.usual(word)
        return word if is_known else word.translate(_APOSTROPHE_LETTERS)

    def _usual_links(self, text: str, found: re.Match[str]) -> str:
        run = text[found.start() : found.end()]
        # A space of no width parts two words, unless they are known as one.
        if NO_WIDTH_SPACE in run and self._is_one_word(joined := run.replace(NO_WIDTH_SPACE, "")):
            run = joined
        characters = list(run)
        for link in _LINK.finditer(classes := self._model.scanner.classes(run)):
            start, end = link.span()
            if run[start - 1].isdigit():
                continue
            sign = end - start <= 2 and self._signs.get(self.speller.folded(run[start:end]))
            if sign and link[0] != JOINER and self._model.scanner.classes(sign) == JOINER:
                characters[start:end] = [sign, ""][: end - start]  # two apostrophes may be one sign
                continue
            for at in range(start, end):
                if classes[at] == SYMBOL:
                    folded = self.speller.folded(run[at])
                    characters[at] = folded and self._signs.get(folded, run[at])
        return "".join(characters)

    def _is_one_word(self, text: str) -> bool:
        return len(text) <= MAX_WRITTEN_CHARACTERS and self[text].source != "fallback"

    def _usual_suffix(self, text: str, found: re.Match[str]) -> str:
        start, end = found.span()
        clitic = text[start:end]
        # A capital starts another word, as in O'Neil, unless all the text is in capitals.
        is_word = clitic[1].isupper() and (text[start - 1].islower() or not clitic.isupper())
        if is_word or len(clitic) > MAX_WORD_CHARACTERS or clitic in self._model.clitics:
            return clitic
        return self._listed_suffix(clitic) or clitic

    def _listed_suffix(self, clitic: str) -> str | None:
        mark = self._signs.get(self.speller.folded(clitic[0]), clitic[0])
        lowers = list(self.speller.lowered(tidied(clitic[1:])))
        for letters in (*lowers, *self.speller.fold(lowers)):
            if mark + letters in self._model.clitics:
                return mark + letters
        return None

    @cached_property
    def _signs(self) -> dict[str, str]:
        """By what they fold to."""
        classes = self._model.scanner.classes
        linking = [sign for sign in reversed(_SIGNS) if classes(sign) in (JOINER, SUFFIX_MARK)]
        return {self.speller.folded(sign): sign for sign in linking}


def is_suffix(unit: Unit) -> bool:
    """The other clitics are elisions."""
    return unit.kind is Kind.CLITIC and unit.text[-1] not in APOSTROPHES
