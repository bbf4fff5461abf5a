"""Kiwi's Korean morphemes: which are common, which follow which, and how they are written."""

import math
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple

from bundle.common import make_importable
from morphpiece.core.hangul import is_hangul, sounds
from morphpiece.recipes.workspace import Workspace

# Kiwi numbers its morphemes by frequency up to here. Allomorphs and dialect words follow.
_RANKED = 70_490
_LEFT_OUT = ("었었", "엇")  # the one is two suffixes, and the other a slip
_PREDICTIONS = 120
_AS_TYPED = str.maketrans("ᆫᆯᆷᆸᆻ", "ㄴㄹㅁㅂㅆ")
_BRIGHT = str.maketrans("어었", "아았")
_APART = {"하": str.maketrans("어었", "여였"), "보": _BRIGHT}
_A, _O, _U = map(sounds, "아오우")
# How often a writer leaves a stem and the ending 어 apart, as in 되어 for 돼. Model-labelled.
_UNCONTRACTED = {"하": 0.2, "되": 0.45, "보": 0.35, "루": 0.45, "주": 0.3, "두": 0.4, "꾸": 0.3}
# After a vowel, how often the copula is left out, by the start of its ending. Model-labelled.
_SILENT_COPULA = {"라": 0.85, "다": 0.6, "야": 0.9, "나": 0.8, "지": 0.4, "고": 0.25, "며": 0.25}
_LIKE_PARTICLES = ("들", "끼리", "씩", "쯤", "가량")
# With the endings 어 and 었, where Kiwi misses a form. Model-labelled.
_IRREGULAR = {
    "그러": ["그래 그랬"],
    "이러": ["이래 이랬"],
    "저러": ["저래 저랬"],
    "어쩌": ["어째 어쨌"],
    "이르": ["이르러 이르렀", "일러 일렀"],
}
_FUSED_COPULA = {"어": "여", "었": "였", "에": "예"}


class Morpheme(NamedTuple):
    form: str
    tag: str
    """One of the Sejong tags."""

    @property
    def is_suffix(self) -> bool:
        return self.tag.startswith(("J", "E", "XS", "VCP"))

    @property
    def needs_ending(self) -> bool:
        return self.tag.startswith(("V", "XSV", "XSA", "EP"))

    @property
    def cited(self) -> str:
        """As a dictionary has it."""
        return self.form + "다" * self.needs_ending


class Word(NamedTuple):
    """A word, or the start of one."""

    text: str
    morphemes: tuple[str, ...]
    lemma: str
    last: Morpheme

    @classmethod
    def of(cls, first: Morpheme) -> "Word":
        return cls(first.form, (first.form + "#" * (first.tag == "XPN"),), first.cited, first)

    def with_next(self, text: str, name: str, last: Morpheme) -> "Word":
        return Word(text, (*self.morphemes, name), self.lemma, last)


class Kiwi:
    def __init__(self, context: Workspace) -> None:
        make_importable(context, "kiwipiepy", "kiwipiepy-model")
        kiwipiepy = import_module("kiwipiepy")
        (names,) = context.package("kiwipiepy-model").rglob("multi.dict")
        self._names = names
        self._kiwi = kiwipiepy.Kiwi(1, str(names.parent), load_multi_dict=False)
        self.ids: dict[Morpheme, int] = {}
        """The commonest first."""
        for number in range(_RANKED):
            token = self._kiwi.morpheme(number)
            if is_hangul(token.form) and token.form not in _LEFT_OUT:
                self.ids.setdefault(Morpheme(token.form, token.tag), number)
        self._joined = cache(self._ways_to_join)

    def name_parts(self) -> Iterator[str]:
        """The words of a quarter of a million names of people, places and works."""
        for line in self._names.read_text("utf-8").splitlines():
            yield from line.partition("\t")[0].split()

    def analysis(self, word: str) -> list[Morpheme]:
        found = []
        for token in self._kiwi.tokenize(word):
            forms = ["었", "었"] if token.form == "었었" else [token.form]
            found += [Morpheme(form, token.tag) for form in forms]
        return found

    def following(self, *context: Morpheme) -> dict[Morpheme, float]:
        """The likeliest next morphemes by the language model, which knows nothing of spaces."""
        ids = list(map(self.ids.__getitem__, context))
        found = self._kiwi.predict_next_morpheme(ids, top_n=_PREDICTIONS)
        chances = {Morpheme(each.form, each.tag): math.exp(each.score) for each in reversed(found)}
        return {each: chance for each, chance in chances.items() if each in self.ids}

    def extended(self, word: Word, after: Morpheme) -> list[tuple[Word, float]]:
        """Each way to write `after` on to the word, with its share."""
        text, _, lemma, last = word
        if not after.is_suffix or after.tag.startswith(("XS", "VCP")):
            name = f"#{after.form}" if after.is_suffix else Word.of(after).morphemes[0]
            # A bound noun, as in 할수, only lacks its space.
            if not (after.tag in ("VCP", "NNB") or after.form in _LIKE_PARTICLES):
                lemma = text + after.cited
            return [(word.with_next(text + after.form, name, after)._replace(lemma=lemma), 1.0)]
        host = last if last.needs_ending else Morpheme(text[-1], "NNG")
        ways = []
        for joined, share in self._joined(host, after):
            changed, rest = joined[: len(host.form)], joined[len(host.form) :]
            start = text if changed == host.form else text[: -len(host.form)] + changed
            suffix = _suffix(host.form, changed, rest, after.form)
            longer = word.with_next(start + rest, suffix, after)
            if last.tag == "VCP" and len(text) > 1 and not _is_closed(text[-2]) and start == text:
                return _with_short_copula(word, longer, rest)
            ways.append((longer, share))
        return ways

    def _ways_to_join(self, host: Morpheme, after: Morpheme) -> list[tuple[str, float]]:
        # Kiwi conjugates some auxiliaries and suffixes wrongly, but not the verbs that they are.
        tag = re.sub("^(VX|XSV|XSA)", "VV", host.tag)
        usual = self._kiwi.join([(host.form, tag), tuple(after)])
        if not (host.needs_ending and after.form[0] in "어었"):
            return [(usual, 1.0)]
        first, rest = after.form[0], after.form[1:]
        if forms := _IRREGULAR.get(host.form):
            return [(each.split()[first == "었"] + rest, 1 / len(forms)) for each in forms]
        if (share := _UNCONTRACTED.get(host.form[-1])) and not usual.startswith(host.form):
            vowel = first.translate(_APART.get(host.form[-1], {}))
            return [(usual, 1 - share), (host.form + vowel + rest, share)]
        return [(usual, 1.0)]


def _suffix(host: str, changed: str, rest: str, form: str) -> str:
    """As it is written if it has syllables of its own, and otherwise as a grammar cites it."""
    has_the_stems_vowel = changed != host and rest and sounds(rest[0])[0] in _O + _U
    is_written = len(rest) >= len(form) or (rest and form in (f"으{rest}", f"이{rest}"))
    if is_written and not has_the_stems_vowel:
        return f"#{rest}"
    if form[0] in "어었" and (host[-1] == "하" or _A in sounds((changed + rest)[-len(form)])):
        form = form[0].translate(_BRIGHT) + form[1:]
    return "#" + form.translate(_AS_TYPED)


def _is_closed(syllable: str) -> bool:
    return (ord(syllable) - ord("가")) % 28 != 0


def _with_short_copula(word: Word, whole: Word, ending: str) -> list[tuple[Word, float]]:
    """After a vowel, 이 becomes part of its ending (학교 #였 #다) or may be left out (학교 #다)."""
    fused = _FUSED_COPULA.get(ending[0])
    if not (share := 1.0 if fused else _SILENT_COPULA.get(ending[0])):
        return [(whole, 1.0)]
    written = (fused or ending[0]) + ending[1:]
    morphemes = *word.morphemes[:-1], f"#{written}"
    short = whole._replace(text=word.text[:-1] + written, morphemes=morphemes)
    return [(short, share)] if fused else [(short, share), (whole, 1 - share)]
