"""From a word as it was written to the spelling that morphology knows, and from there back.

The nearest spelling wins: the word itself, then the word tidied, then with the language's own
letters, and only then another word that folds to the same. A table that was made from real text
lists careless spellings too, so one of those yields to a spelling that is far commoner.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, islice, pairwise, product
from unicodedata import is_normalized, normalize

from morphpiece.core.alignment import Span
from morphpiece.core.engine import Engine
from morphpiece.core.language import orthography
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_BYTES, Role, role_of
from morphpiece.io.forks import cached_property
from morphpiece.spelling.characters import INVISIBLE, OPTIONAL, class_of
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.respelling import Respeller
from morphpiece.spelling.rewriter import Rewriter

NO_WIDTH_SPACE = "\u200b"
MAX_WRITTEN_CHARACTERS = MAX_WORD_BYTES
"""With its marks, a word may be longer than morphology allows."""

_MOST_GUESSES = 16
_CACHED_LETTERS = 1 << 12
_MOST_MARKS = 8
_FAR_COMMONER = 3
_LONGEST_ACRONYM = 5
_JOINERS = "\u200c\u200d"  # invisible, but part of the usual spelling in Persian and in India
_TATWEEL = "\u0640"  # a letter to Python, but it only stretches a word
_ASCII = bytes(range(0x80))
_LATIN_AND_GREEK = (range(0xC0, 0x250), range(0x386, 0x3D0), range(0x1E00, 0x2000))


class Speller(Respeller):
    def __init__(self, model: Model, engine: Engine) -> None:
        self._lookup = model.morphology.lookup
        self._orthography = orthography((*model.languages, "und")[0])
        self._folding = Folding.of(model.languages, self._alphabet())
        super().__init__(model, engine, self._folding)
        self.folded = lru_cache(_CACHED_LETTERS)(self._folding)
        """For letters and other short texts."""
        self._own_letter = lru_cache(_CACHED_LETTERS)(self._as_own_letter)
        self._capital = lru_cache(_CACHED_LETTERS)(super()._title)
        self._width = lru_cache(_CACHED_LETTERS)(self._folded_width)
        same = self._folding.same
        mistyped = {each: same[each] for each in self._orthography.mistyped if each in same}
        self._retyped = str.maketrans(
            mistyped | {one.upper(): other.upper() for one, other in mistyped.items()} | {"’": "'"}
        )
        plain = map(self.folded, filter(str.isalpha, self._changed_by_folding))
        runs = sorted({re.escape(letters) for letters in plain if len(letters) > 1})
        # Letters of another keyboard, or such as the ue of ueber.
        self._is_doubtful = re.compile("|".join([*map(chr, self._retyped), *runs])).search

    def usual(self, word: str) -> str | None:
        """A spelling that the engine reads, for a word that it does not."""
        if not (nearest := self._nearest(word)) or not (reading := self._engine.read(nearest)):
            return None
        in_capitals = word.isupper() and self._commoner(self._with_lost_letters(word), nearest)
        return in_capitals or self.better(nearest, reading[1]) or nearest

    def better(self, word: str, is_listed: bool) -> str | None:
        """A likelier spelling of a word that the engine reads: `écoles` for `ECOLES`."""
        is_doubtful = self._is_doubtful(word) or not is_normalized("NFC", word)
        if is_doubtful and (retyped := _composed(word.translate(self._retyped))) != word:
            reading = self._engine.read(retyped)
            if reading and (reading[1] or not is_listed):
                return self.better(retyped, reading[1]) or retyped
        if (is_doubtful or word[0].isupper()) and (rival := self._with_lost_letters(word)):
            return self._commoner(rival, word)
        if not is_listed and (name := self._names.get(word)):
            return self._commoner(name, word)
        return None

    def _commoner(self, rival: str | None, word: str) -> str | None:
        if (
            rival
            and rival != word
            and self._frequency(rival) > _FAR_COMMONER * self._frequency(word)
        ):
            return rival
        return None

    def _with_lost_letters(self, word: str) -> str | None:
        """A listed word with accents that capitals lose, or with a letter that is spelled out."""
        folded = self.fold([word])[0]
        if not (listed := self._listed.get(folded)):
            return None
        small, usual = self._orthography.lower(word), self._orthography.lower(listed)
        if len(usual) < len(small):
            is_lost = all(small.count(each) <= usual.count(each) for each in set(small) - {*folded})
        elif word.isupper():
            # One accent shows that the writer keeps them.
            is_lost = small == usual or small.casefold() == folded
        else:
            is_lost = word[0].isupper() and small[0] == folded[0] and small[1:] == usual[1:]
        return listed if is_lost else None

    def _row(self, word: str) -> int | None:
        words = self._lookup.words
        row = bisect_left(range(len(words)), word, key=words.text)
        return row if row < len(words) and words.text(row) == word else None

    def _frequency(self, word: str) -> float:
        """A word that the table lacks is as rare as its rarest."""
        reading = self._engine.read(word)
        row = self._row(reading[2]) if reading else None
        return self._rarest if row is None else max(self._rarest, self._lookup.frequency_of(row))

    @cached_property
    def _rarest(self) -> float:
        steps = self._lookup.frequencies
        least = min(filter(None, steps), default=0)
        return self._lookup.frequency_of(steps.index(least)) if least else 0.0

    def _nearest(self, word: str) -> str | None:
        if not 0 < len(word) <= MAX_WRITTEN_CHARACTERS:
            return None
        folded = self.fold([word])[0]
        # Most unknown words can differ from a known one by a capital at most.
        if folded == word.lower() and not (self._lost_letters or folded in self._listed):
            title = self._title(folded)
            if word in (folded, title):
                return title if word != title and self._engine.read(title) else None
        # Folding changes every letter that these steps do.
        if not word.isascii() and folded != self._orthography.lower(word):
            for step in (_composed, tidied, self._unmarked, self.in_own_letters):
                if (nearer := step(word)) != word and self._engine.read(nearer):
                    return nearer
                word = nearer
        return self._respelled(word) if word else None

    def in_own_letters(self, word: str) -> str:
        """Without the marks and letters that the table does without, such as another keyboard's."""
        own = "".join(map(self._own_letter, word))
        if own == word or (_is_name(word) and not self._is_same_name(word, own)):
            return word
        return _composed(self._orthography.upper(own) if word.isupper() else own)

    def carried(self, spans: Sequence[Span], usual: str, written: str) -> tuple[Span, ...]:
        """Spans that tile `usual`, as spans that tile `written`. A mark stays with its letter."""
        if len(spans) == 1:
            return ((0, len(written)),)
        if len(usual) == len(written) and usual[1:].lower() == written[1:].lower():
            return tuple(spans)
        usual_edges, usual_widths = self._prefixes(usual)
        edges, widths = self._prefixes(written)
        ends = []
        for _, end in spans[:-1]:
            width = min(usual_widths[bisect_left(usual_edges, end)], widths[-1])
            width = widths[bisect_left(widths, width)]  # a ligature is not cut
            at = bisect_right(widths, width) - 1 if end else 0
            ends.append(edges[at] if end < len(usual) else len(written))
        return tuple(pairwise([0, *ends, len(written)]))

    def lowered(self, word: str) -> Iterator[str]:
        """A Turkish I is also the capital of i, for those whose keyboard or program has no İ."""
        yield (lower := self._orthography.lower(word))
        if self._orthography.capitals and "I" in word and "İ" not in word:
            choices = [dict.fromkeys(pair) for pair in zip(lower, word.lower(), strict=True)]
            yield from map("".join, islice(product(*choices), 1, _MOST_GUESSES))

    def _title(self, word: str) -> str:
        return self._capital(word[:1]) + word[1:]

    def _unmarked(self, word: str) -> str:
        """Without stress marks, vowel points and tatweel."""
        return "".join([each for each in word if self.folded(each) or each in _JOINERS])

    def _respelled(self, word: str) -> str | None:
        is_name = _is_name(word)
        is_small = word == word.lower() or (not is_name and len(word) > _LONGEST_ACRONYM)
        # Inner capitals, as in McCain or LinkedIn, are a name's, and the analyzer would misread it.
        may_guess = not is_name or word[1 + word[:2].isupper() :].islower()
        guessed = None
        for spelling, is_guess in self._candidates(word):
            if is_guess and (guessed or not may_guess):
                break
            # The engine tries a capitalised word in lower case too, but trusts the analyzer less.
            title = self._title(spelling)
            for form in (spelling, title) if is_small and title != spelling else (title,):
                reading = self._engine.read(form) if form != word else None
                if not reading:
                    continue
                is_listed, is_capitalised = reading[1], reading[2][0].isupper()
                if is_name and not (
                    (is_listed and is_capitalised) or self._is_same_name(word, form)
                ):
                    continue
                if is_listed:
                    return form
                guessed = guessed or (form if may_guess else None)
        return guessed

    def _candidates(self, word: str) -> Iterator[tuple[str, bool]]:
        """Each with whether it is a guess, which no table has, since `_listed` would give it."""
        lowers = list(self.lowered(word))
        folds = self.fold(lowers)
        for spelling in dict.fromkeys([*lowers, *map(self._listed.get, folds), *folds]):
            if spelling:
                yield spelling, False
        for start in dict.fromkeys([lowers[0], folds[0]]) if self._lost_letters else ():
            for spelling in dict.fromkeys(islice(self._spellings(start), _MOST_GUESSES)):
                if spelling not in (lowers[0], folds[0]):
                    yield spelling, True

    def _is_same_name(self, word: str, spelling: str) -> bool:
        """Accents tell names from words, as `Peter` from `péter`, but a capital may lose one."""
        start = word[0].isascii() or word[0].lower() == self.folded(word[0])
        written, usual = self._fold_name([word[start:], spelling[start:]])
        return written == usual

    def _as_own_letter(self, character: str) -> str:
        small, folded = self._orthography.lower(character), self.folded(character)
        if small == folded or small in _JOINERS or (folded, small) in self._lost_letters:
            return character
        return folded if small == character else self._title(folded)

    def _prefixes(self, text: str) -> tuple[list[int], list[int]]:
        """Where the text may be cut, and how long it is up to there when it is folded."""
        edges = [at for at, character in enumerate(text) if not (at and _clings(character))]
        edges.append(len(text))
        letters = [text[start : min(end, start + _MOST_MARKS)] for start, end in pairwise(edges)]
        widths = list(map(self._width, letters))
        if reach := max(map(len, self._folding.same), default=1) - 1:
            # Some letters fold together with those before them.
            for at, letter in enumerate(letters):
                before = "".join(letters[max(0, at - reach) : at])
                widths[at] = max(0, self._width(before + letter) - self._width(before))
        return edges, list(accumulate(widths, initial=0))

    def _folded_width(self, letter: str) -> int:
        """Decomposed, so that a syllable of Hangul is as wide as its letters."""
        return len(normalize("NFD", self._folding(letter.replace(NO_WIDTH_SPACE, ""))))

    def _alphabet(self) -> Iterator[str]:
        """The table's characters beyond ASCII."""
        for texts in (self._lookup.words, self._lookup.morphemes):
            data = texts.values.tobytes().translate(None, _ASCII)
            yield from set(data.decode(errors="surrogateescape"))

    @cached_property
    def _changed_by_folding(self) -> str:
        alphabet = {*self._alphabet(), *_ASCII.decode()}
        return "".join(each for each in alphabet if self.folded(each) != each)

    @cached_property
    def _unfolded(self) -> dict[str, int]:
        """The listed words that folding changes, and their rows. The others need no index."""
        return self._lookup.words.texts_with(self._changed_by_folding)

    @cached_property
    def _names(self) -> dict[str, str]:
        """The listed words that start with a capital, by how they are written without it."""
        small = lru_cache(None)(self._orthography.lower)
        return {small(word[0]) + word[1:]: word for word in self._unfolded if word[0].isupper()}

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Only words that folding does more to than lower one capital, which is far quicker."""
        lookup, rows, changed = self._lookup, self._unfolded, self._changed_by_folding
        lower = self._orthography.lower
        plain = "".join(each for each in changed if self.folded(each) == lower(each))
        is_odd = re.compile(f"[{re.escape(changed)}](?<!^[{re.escape(plain)}])").search
        words = list(filter(is_odd, rows))
        if frequencies := lookup.frequencies:
            words.sort(key=lambda word: frequencies[rows[word]])
        stems = filter(is_odd, lookup.morphemes.texts_with(changed))
        listed = [*(name for name in stems if role_of(name) is Role.STEM), *words]
        return dict(zip(self.fold(listed), listed, strict=True))

    @cached_property
    def _fold_name(self) -> Rewriter:
        accented = filter(str.islower, map(chr, chain(*_LATIN_AND_GREEK)))
        return Rewriter(Folding("".join(accented), self._folding.same))


def tidied(word: str) -> str:
    """Composed, with no ligatures and nothing invisible. An emoji keeps its invisible parts."""
    if word.isascii() or len(word) > MAX_WRITTEN_CHARACTERS:
        return word
    if word.isalpha() and _TATWEEL not in word:
        return normalize("NFKC", word)
    tidy = "".join(map(_tidy_character, word))
    return _composed(tidy if any(map(str.isalpha, tidy)) else word)


def _composed(word: str) -> str:
    return normalize("NFC", word)


@lru_cache(_CACHED_LETTERS)
def _tidy_character(character: str) -> str:
    if character == NO_WIDTH_SPACE or class_of(character) == INVISIBLE:
        return character if character in _JOINERS else ""
    return normalize("NFKC", character) if character.isalpha() else character


@lru_cache(_CACHED_LETTERS)
def _clings(character: str) -> bool:
    return character == NO_WIDTH_SPACE or class_of(character) in (OPTIONAL, INVISIBLE)


def _is_name(word: str) -> bool:
    """Whether it may be one: it has both capitals and small letters."""
    return word != word.lower() and not word.replace("ß", "").isupper()
