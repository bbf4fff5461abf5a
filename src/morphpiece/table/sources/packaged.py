"""Data that Python packages carry, named as in `simplemma:fin` and `wordfreq:fin`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import regex

from morphpiece.core.language import language_code, orthography
from morphpiece.core.letters import caseless
from morphpiece.errors import MorphPieceError, require_extra

LICENCES = {
    "simplemma": "mixed (ODbL, CC BY-SA and others); see the credits in simplemma's README",
    "wordfreq": "CC BY-SA 4.0; credit Robyn Speer and the SUBTLEX lists, as wordfreq's README asks",
}

# wordfreq also lists numbers, with their digits zeroed, and emoji.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['·\u200c\u200d]\p{L}[\p{L}\p{M}]*)*")
_WORDS_COUNTED = 1e9
_LONG_LISTS = "ca cs de en es fi fr it nb nl pl pt sv".split()
# A name may be this many times as frequent at home as abroad.
_HOME_ADVANTAGE = 12
# The packages file these languages under a wider or a narrower code.
_FILED_UNDER = {
    "bos": "hbs", "cnr": "hbs", "hrv": "hbs", "srp": "hbs", "nor": "nob", "tgl": "fil",
    "fil": "tgl", "arb": "ara", "cmn": "zho", "pes": "fas", "ekk": "est", "lvs": "lav",
    "zsm": "msa", "swh": "swa", "als": "sqi",
}  # fmt: skip

Buckets = Iterable[Iterable[str]]
"""One of wordfreq's lists: the words of each frequency, a centibel apart, the commonest first."""


def package_of(name: object) -> str | None:
    """The package that a name such as `simplemma:fin` draws on, unless a file has that name."""
    if not isinstance(name, str):
        return None
    package, colon, _ = name.partition(":")
    return package if colon and package in LICENCES and not Path(name).is_file() else None


def simplemma_lemmas(name: str) -> Mapping[str, str]:
    """Each form's lemma."""
    module = require_extra("simplemma.strategies.dictionaries.dictionary_factory", "lexicons", name)
    code = _package_code(name, module.SUPPORTED_LANGUAGES, "give a Hunspell dictionary or a list")
    lemmas: Mapping[str, str] = module.DefaultDictionaryFactory().get_dictionary(code)
    return lemmas


def wordfreq_counts(name: str) -> Iterator[tuple[str, float]]:
    """Words in lower case, with their counts in a billion words. `ß` is written `ss`."""
    wordfreq = require_extra("wordfreq", "lexicons", name)
    files = wordfreq.available_languages()
    code = _package_code(name, files, "give a file of words and counts")
    return listed_counts(wordfreq.read_cBpack(files[code]))


def wordfreq_with_names(name: str) -> Iterator[tuple[str, float]]:
    """The same counts, with a capital for the share of each that is likely to be a name."""
    wordfreq = require_extra("wordfreq", "lexicons", name)
    counts, files = dict(wordfreq_counts(name)), wordfreq.available_languages()
    language = language_code(name.partition(":")[2])
    shares = name_shares(counts, language, lambda code: wordfreq.read_cBpack(files[code]))
    return with_capitals(counts, shares, language)


def listed_counts(buckets: Buckets) -> Iterator[tuple[str, float]]:
    for centibels, words in enumerate(buckets):
        count = _count(centibels)
        yield from ((caseless(word), count) for word in words if _WORD.fullmatch(word))


def name_shares(
    counts: Mapping[str, float], language: str, read: Callable[[str], Buckets]
) -> dict[str, float]:
    """wordfreq has no case, but a name is in use in other languages too, and a word is not.

    The median keeps a few related languages from speaking for the rest.
    """
    others = [code for code in _LONG_LISTS if language_code(code) != language]
    abroad = defaultdict(list)
    for code in others:
        for centibels, words in enumerate(read(code)):
            for word in counts.keys() & words:
                abroad[word].append(centibels)
    middle = len(others) // 2
    return {
        word: min(1.0, _HOME_ADVANTAGE * _count(sorted(found)[middle]) / counts[word])
        for word, found in abroad.items()
        if len(found) > middle
    }


def with_capitals(
    counts: Mapping[str, float], shares: Mapping[str, float], language: str
) -> Iterator[tuple[str, float]]:
    capitalized = orthography(language).capitalized
    for word, count in counts.items():
        # Whole counts add up exactly, so words of equal frequency stay equal.
        named = float(round(count * shares.get(word, 0.0))) if word.islower() else 0.0
        yield word, count - named
        if named:
            yield capitalized(word), named


def _count(centibels: int) -> float:
    return float(round(_WORDS_COUNTED * 10 ** (-centibels / 100)))


def _package_code(name: str, codes: Iterable[str], remedy: str) -> str:
    """The package's own code. wordfreq would answer with a related language's list."""
    package, _, language = name.partition(":")
    known = {language_code(code): code for code in codes}
    wanted = language_code(language)
    if code := known.get(wanted) or known.get(_FILED_UNDER.get(wanted, "")):
        return code
    raise MorphPieceError(
        f"{package} has no {wanted}; {remedy} instead, or choose from {' '.join(sorted(known))}"
    )
