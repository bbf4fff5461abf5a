"""Korean: the words that Kiwi's language model finds likeliest, and its analyses of others.

wordfreq's Korean list holds morphemes, so the frequencies of whole words are estimated too: a
stem's by its rank, times the chance of each suffix after the last two morphemes.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from heapq import nlargest
from itertools import islice, pairwise
from pathlib import Path

from bundle.kiwi import Kiwi, Morpheme, Word
from bundle.tesseract import words as web_words
from morphpiece.core.morphemes import bare
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.entry import stems_of
from morphpiece.table.rows import Row, Segmentation
from morphpiece.table.sources.packaged import wordfreq_counts

Shares = Mapping[Morpheme, float]

_SYLLABLES = re.compile("[가-힣]+")
_LATIN, _LATIN_WORDS = re.compile("[a-z]{2,5}"), 300
_PARTICLES = "은 는 이 가 을 를 와 과 으로 로 의 에 에서 에는 에게 도 다 인".split()
_NOUNS = ("NNG", "NNP")
_FREE = (*_NOUNS, "NNB", "NP", "NR", "MM", "MAG", "MAJ", "IC", "XR", "VV", "VA", "VX", "VCN")
# Zipf's law, with a tail that falls faster from this rank on.
_TAIL = 10_000
# So many stems are shown to the language model. The others behave as their word class does.
_MODELLED = 12_000
_OWN_HABITS = 0.8
_RAREST = 6e-8
_LEAST_CHANCE = 0.0003
# Shares of running text: of a word of the web, and of a word for each name that has it.
_WEB_WORD, _NAME_PART = 2e-7, 5e-8
_TEXT_SHARE = 0.03
_COMPOUND_SHARE = 0.003  # of its rarest stem's
_LONE_PARTICLE_SHARE = 0.02  # those after a bracket, a quote or a number
# How often an auxiliary verb is written on to the ending 어, as in 만들어지다. Model-labelled.
_ATTACHED = {"지": 1.0, "하": 1.0, "내": 0.7} | dict.fromkeys("보 주 오 가 놓 두 버리".split(), 0.3)
# How many examples of each the table needs.
_FORMS_OF_A_VERB, _FORMS_OF_A_SYLLABLE, _COMPOUNDS = 2, 3, 7000
_OF_A_SUFFIX, _OF_A_PAIR, _OF_THE_COPULA = 30, 6, 3
_FULL_SPELLING, _OF_FULL_SPELLINGS = re.compile("[되주두꾸루][어었]|보[아았]").search, 0.3
_OWN_LEMMA = 0.1  # of the form's share, which the noun's other forms must have
# A long noun is taken apart if its parts are among so many of the commonest morphemes.
_COMMON_PART, _COMMON_NAME = 20_000, 4000
_WORD_END = Morpheme("", "")
_BARE_STEMS, _COUNTED = 5000, 400_000

_made: dict[Path, list[tuple[Word, float]]] = {}


def frequencies(context: Workspace) -> Iterator[tuple[str, float]]:
    for word, share in _ranked(context)[:_COUNTED]:
        yield word.text, round(1e9 * share)
    for text, count in wordfreq_counts("wordfreq:kor"):
        if text.isalpha() and not _SYLLABLES.search(text):
            yield text, count
    yield from ((form, round(1e9 * _WEB_WORD)) for _, form in _latin_forms())


def lemmas(context: Workspace) -> Iterator[tuple[str, str]]:
    """A noun that is spelled like a verb's form, as 보고 is, stays a lemma unless it is rare."""
    in_use: defaultdict[str, float] = defaultdict(float)
    for word, share in _ranked(context):
        in_use[word.lemma] += share
    for word, share in _ranked(context):
        yield word.text if in_use[word.text] > _OWN_LEMMA * share else word.lemma, word.text
    yield from _latin_forms()


def _latin_forms() -> Iterator[tuple[str, str]]:
    """Words in Latin letters take particles too, as in tv는."""
    latin = (text for text, _ in wordfreq_counts("wordfreq:kor") if _LATIN.fullmatch(text))
    return ((text, text + each) for text in islice(latin, _LATIN_WORDS) for each in _PARTICLES)


def segmentations(context: Workspace, *, stems: int, words: int) -> Iterator[Row]:
    """The commonest `stems`, their commonest split `words`, and others that teach the analyzer."""
    weights: defaultdict[str, float] = defaultdict(float)
    for word, share in _ranked(context):
        for stem in stems_of(word.morphemes):
            weights[stem] += share
    kept = set(nlargest(stems, weights, key=weights.__getitem__))
    usable = [word for word, _ in _ranked(context) if kept.issuperset(stems_of(word.morphemes))]
    shown = Counter[tuple[str, ...]]()
    entries: dict[str, tuple[str, ...]] = {}
    for rank, word in enumerate(word for word in usable if word.morphemes[1:]):
        # The analyzer must learn the fused spelling, since it can always write the full one.
        if (
            rank > words * _OF_FULL_SPELLINGS
            and _FULL_SPELLING(word.text)
            and word.text not in kept
        ):
            continue
        lessons = dict(_lessons(word))
        # A stem's letters would be read as the stem, unless the table says otherwise.
        if rank < words or word.text in kept or any(shown[each] < n for each, n in lessons.items()):
            shown.update(lessons.keys())
            entries[word.text] = word.morphemes
        # Search looks a verb up in the form that a dictionary cites.
        if _is_verb(word) and (word.text == word.lemma or word.lemma not in entries):
            entries[word.lemma] = word.morphemes[0], "#다"
    # A known stem is a word without an entry of its own.
    known = {name for morphemes in entries.values() for name in morphemes}
    for rank, word in enumerate(word for word in usable if not word.morphemes[1:]):
        if rank < _BARE_STEMS or word.text not in known or word.text in entries:
            entries[word.text] = word.morphemes
    return (Segmentation(text, morphemes, True, "", 0) for text, morphemes in entries.items())


def _is_verb(word: Word) -> bool:
    return word.lemma == f"{word.morphemes[0]}다"


def _lessons(word: Word) -> Iterator[tuple[tuple[str, ...], int]]:
    """What the word is an example of, and how many examples of that the table needs."""
    text, (first, *rest) = word.text, word.morphemes
    if not text.startswith(first + bare(rest[0])[0]):
        yield ("fused", first, text[: len(first)], rest[0][:2]), 1
    elif _is_verb(word):
        yield ("plain", first), 1
    if len(first) == 1:  # the analyzer is shy of short words
        yield ("short", first), _FORMS_OF_A_SYLLABLE
    if _is_verb(word):
        yield ("verb", first), _FORMS_OF_A_VERB
    elif rest[1:] and rest[0] == "#이":
        yield ("copula", first[-1]), _OF_THE_COPULA
    for before, after in pairwise(word.morphemes):
        if before == "#되" and "되" not in text:  # 됐 must outweigh 되었
            yield ("fused", before, after), 2 * _OF_A_SUFFIX
        elif before[0] == "#":
            yield ("after a suffix", before, after if after[0] == "#" else ""), _OF_A_PAIR
        elif after[0] == "#":
            yield ("after a verb" if _is_verb(word) else "after a noun", after), _OF_A_SUFFIX
        elif min(len(before), len(after)) > 1 and text == word.lemma:
            yield ("compound",), _COMPOUNDS


def _ranked(context: Workspace) -> list[tuple[Word, float]]:
    """Each word in its likeliest reading, with its share of running text, the commonest first."""
    if context.cache not in _made:
        readings: defaultdict[str, dict[Word, float]] = defaultdict(dict)
        for word, share in _readings(context):
            own, reading = readings[word.text], word._replace(last=_WORD_END)
            own[reading] = own.get(reading, 0) + share
        best = [(max(own, key=own.__getitem__), sum(own.values())) for own in readings.values()]
        _made[context.cache] = sorted(best, key=lambda each: (-each[1], each[0].text))
    return _made[context.cache]


def _readings(context: Workspace) -> Iterator[tuple[Word, float]]:
    kiwi = Kiwi(context)
    attested = {text: (kiwi.analysis(text), share) for text, share in _attested(context)}
    stems = _stem_shares(kiwi, attested.values())
    in_parts = cache(partial(_in_parts, kiwi))

    def parted(word: Word) -> Word:
        first, *rest = word.morphemes
        return word if _is_verb(word) else word._replace(morphemes=(*in_parts(first), *rest))

    yield from ((parted(word), share) for word, share in _Generator(kiwi, stems).words())
    for text, (analysis, share) in attested.items():
        if word := _spelled(kiwi, text, analysis):
            parts = [stems.get(each, 0) for each in analysis if not each.is_suffix]
            yield parted(word), share + _COMPOUND_SHARE * min(parts) * (len(parts) > 1)


def _in_parts(kiwi: Kiwi, stem: str) -> tuple[str, ...]:
    """Kiwi lists many compounds whole, such as 고속도로. An -ism is no compound."""

    def is_common(part: str, tag: str = "NNG", rank: int = _COMMON_PART) -> bool:
        return kiwi.ids.get(Morpheme(part, tag), rank) < rank and part != "주의"

    if stem[3:] == "장" and Morpheme(stem[:3], "NNG") in kiwi.ids:  # the head of a 보건소
        return (stem,)
    for end in range(2, len(stem) - 1):
        start, last = stem[:end], stem[end:]
        if is_common(last):
            first, *others = parts = _in_parts(kiwi, start)
            if others or is_common(first) or is_common(first, "NNP", _COMMON_NAME):
                return *parts, last
    return (stem,)


def _attested(context: Workspace) -> Iterable[tuple[str, float]]:
    """The words of the recipe's texts and of the web."""
    counts = Counter(
        word
        for line in context.lines()
        for chunk in line.split()
        if _SYLLABLES.fullmatch(word := chunk.rstrip(".,?!"))
    )
    total = counts.total()
    shares = {word: _TEXT_SHARE * count / total for word, count in counts.items()}
    for word in filter(_SYLLABLES.fullmatch, web_words(context, package="tesseract-ocr-kor")):
        shares[word] = shares.get(word, 0) + _WEB_WORD
    return sorted(shares.items())


def _stem_shares(kiwi: Kiwi, attested: Iterable[tuple[list[Morpheme], float]]) -> Shares:
    zipf = {each: 1 / (rank + 5) / (1 + rank / _TAIL) for rank, each in enumerate(kiwi.ids)}
    free = {each: weight for each, weight in zipf.items() if each.tag.startswith(_FREE)}
    total = sum(free.values())
    shares = defaultdict(float, {each: weight / total for each, weight in free.items()})
    bound = {each.form for each in kiwi.ids if each.is_suffix}
    for text, count in wordfreq_counts("wordfreq:kor"):
        if _SYLLABLES.fullmatch(text) and text not in bound and len(text) > 1:
            first, *rest = kiwi.analysis(text)
            if not (rest or first.needs_ending) and first.tag.startswith(_FREE):
                shares[first] += count / 1e9
    for analysis, share in attested:
        if _is_plausible(kiwi, analysis) and analysis[0].tag in _NOUNS:
            shares[analysis[0]] += share
    known = {each.form for each in free}
    for part, count in Counter(filter(_SYLLABLES.fullmatch, kiwi.name_parts())).items():
        name, is_new = Morpheme(part, "NNP"), len(part) > 1 and count > 1 and part not in known
        if is_new and (name in shares or not _is_inflected(kiwi.analysis(part), free)):
            shares[name] += _NAME_PART * count
    for particle in (each for each in zipf if each.tag.startswith(("J", "VCP"))):
        for host in "가각":  # its forms after a vowel and after a consonant
            ((word, _),) = kiwi.extended(Word.of(Morpheme(host, "NNG")), particle)
            alone = particle._replace(form=word.text[1:])
            shares[alone] += _LONE_PARTICLE_SHARE * zipf[particle] / total
    return {each: share for each, share in shares.items() if _SYLLABLES.fullmatch(each.form)}


def _is_inflected(analysis: list[Morpheme], known: Shares) -> bool:
    """The names of works hold ordinary words too."""
    first, last = analysis[0], analysis[-1]
    return first in known and last.is_suffix and (len(first.form) > 1 or first.needs_ending)


def _is_plausible(kiwi: Kiwi, analysis: list[Morpheme]) -> bool:
    """Kiwi may cut a name that it does not know into any words of one syllable."""
    first, *rest = analysis
    stems = [each for each in rest if not each.is_suffix and each.tag != "VX"]
    return (
        first.tag.startswith((*_FREE, "XPN"))
        and all(each.is_suffix or each.tag.startswith(_FREE) for each in rest)
        and not analysis[-1].needs_ending
        and all(each in kiwi.ids for each in rest if each.is_suffix)
        and all(len(each.form) > 1 or each in kiwi.ids for each in analysis)
        and not (stems and first.tag in _NOUNS and len(first.form) == 1)
        and not (stems and len(first.form + stems[0].form) < 3)
        and sum(len(each.form) == 1 for each in (first, *stems)) < 2
    )


def _spelled(kiwi: Kiwi, text: str, analysis: list[Morpheme]) -> Word | None:
    """The word in our notation, if these morphemes spell it."""
    if not (_is_plausible(kiwi, analysis) and _SYLLABLES.fullmatch(analysis[0].form)):
        return None
    words = [Word.of(analysis[0])]
    for each in analysis[1:]:
        words = [longer for word in words for longer, _ in kiwi.extended(word, _as_written(each))]
    return next((word for word in words if word.text == text), None)


def _as_written(morpheme: Morpheme) -> Morpheme:
    """Two auxiliaries are never written apart, and so count as suffixes."""
    return morpheme._replace(tag="XSV") if morpheme in {("지", "VX"), ("하", "VX")} else morpheme


class _Generator:
    """Grows words from stems, suffix by suffix, while they are likely enough."""

    def __init__(self, kiwi: Kiwi, stems: Shares) -> None:
        self._kiwi, self._stems = kiwi, stems
        self._following = cache(self._bound_after)
        modelled = [each for each in kiwi.ids if each in stems][:_MODELLED]
        self._habits = {stem: self._bound_after(stem) for stem in modelled}
        by_class = defaultdict(list)
        for stem in modelled:
            by_class[_word_class(stem)].append(self._habits[stem])
        self._usual = {
            name: _mixed((each, 1 / len(habits)) for each in habits)
            for name, habits in by_class.items()
        }

    def words(self) -> Iterator[tuple[Word, float]]:
        for stem, share in self._stems.items():
            usual = self._usual.get(_word_class(stem), {})
            if stem.tag != "XR":  # which suffixes derive a word from it is each stem's own affair
                usual = {each: n for each, n in usual.items() if not _derives(each)}
            own = self._habits.get(stem)
            chances = (
                usual if own is None else _mixed([(usual, 1 - _OWN_HABITS), (own, _OWN_HABITS)])
            )
            yield from self._grown(Word.of(stem), share, chances, ())

    def _grown(
        self,
        word: Word,
        share: float,
        chances: Shares,
        tail: tuple[Morpheme, ...],
    ) -> Iterator[tuple[Word, float]]:
        if not (word.last.needs_ending or word.last.tag == "XR"):
            yield word, share * max(1 - sum(chances.values()), _LEAST_CHANCE)
        for after, chance in chances.items():
            if share * chance > _RAREST:
                context = (*tail[-1:], after)
                for longer, part in self._kiwi.extended(word, _as_written(after)):
                    following = self._following(*context)
                    yield from self._grown(longer, share * chance * part, following, context)

    def _bound_after(self, *context: Morpheme) -> dict[Morpheme, float]:
        """The chance of each morpheme that would be written on to these."""
        last, chances = context[-1], {}
        for after, chance in self._kiwi.following(*context).items():
            if after.tag == "VX" and last == ("어", "EC"):
                chance *= _ATTACHED.get(after.form, 0)
            elif not after.is_suffix or after.tag.startswith("E") != last.needs_ending:
                continue
            if chance > _LEAST_CHANCE:
                chances[after] = chance
        return chances


def _word_class(stem: Morpheme) -> str:
    return stem.tag.partition("-")[0]


def _derives(suffix: Morpheme) -> bool:
    return suffix.tag.startswith("XS") and suffix.form != "들"


def _mixed(weighted: Iterable[tuple[Shares, float]]) -> Shares:
    totals: defaultdict[Morpheme, float] = defaultdict(float)
    for chances, weight in weighted:
        for each, chance in chances.items():
            totals[each] += weight * chance
    return totals
