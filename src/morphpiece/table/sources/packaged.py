"""Data that Python packages carry, named as in `simplemma:fin` and `wordfreq:fin`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from sys import intern
from unicodedata import normalize

import regex

from morphpiece.core.language import language_code, orthography
from morphpiece.core.letters import caseless
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.progress import track
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.format import Noise, checked_word

MOST_FORMS = 500_000
LICENCES = {
    "simplemma": "mixed (ODbL, CC BY-SA and others); see the credits in simplemma's README",
    "wordfreq": "CC BY-SA 4.0; credit Robyn Speer and the SUBTLEX lists, as wordfreq's README asks",
}

# wordfreq also lists numbers, with their digits zeroed, and emoji.
_LINK = r"['·\u200c\u200d]|(?<=\p{Hebrew})[\"׳״]"
_WORD = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}]*(?:(?:{_LINK})\p{{L}}[\p{{L}}\p{{M}}]*)*")
_CURLED = regex.compile("[\u02bc\u2018-\u201b]")
_WORDS_COUNTED = 1e9
_LONG_LISTS = "ca cs de en es fi fr it nb nl pl pt sv".split()
# A name may be this many times as frequent at home as abroad.
_HOME_ADVANTAGE = 12
_KNOWN_NAME_SHARE = 0.6
# The packages file these languages under a wider or a narrower code.
_FILED_UNDER = {
    "bos": "hbs", "cnr": "hbs", "hrv": "hbs", "srp": "hbs", "nor": "nob", "tgl": "fil",
    "fil": "tgl", "arb": "ara", "cmn": "zho", "pes": "fas", "ekk": "est", "lvs": "lav",
    "zsm": "msa", "swh": "swa", "als": "sqi",
}  # fmt: skip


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


def simplemma_rows(
    name: str, report: BuildReport, frequency: Callable[[str], float] | None
) -> Iterator[Inflection]:
    """Of a dictionary with over `MOST_FORMS` forms, frequencies keep those that are in use."""
    lemmas = simplemma_lemmas(name)
    in_use = frequency if len(lemmas) > MOST_FORMS else None
    for line, (word, lemma) in enumerate(track(lemmas.items(), f"Reading {name}", len(lemmas)), 1):
        try:
            if in_use and word != lemma and not in_use(word):
                raise Noise("not in the frequencies")
            row = Inflection(intern(checked_word(lemma)), checked_word(word), "", (), name, line)
        except Noise as noise:
            report.drop_line(name, line, str(noise), (lemma, word))
        else:
            yield row
    report.sources.append((name, "lemmas and forms", len(lemmas)))


def wordfreq_counts(name: str) -> Iterator[tuple[str, float]]:
    """Words in lower case, with their counts in a billion words. `ß` is written `ss`."""
    for centibels, words in enumerate(_buckets(_wordfreq_code(name))):
        count = _count(centibels)
        yield from ((caseless(word), count) for word in words if _WORD.fullmatch(word))


def wordfreq_speller(name: str, lower: Callable[[str], str]) -> Callable[[str], str]:
    """Writes a word as the list does: Serbian in Latin letters, Arabic without its vowels."""
    code = _wordfreq_code(name)
    preprocess = require_extra("wordfreq.preprocess", "lexicons", name).preprocess_text

    def spelled(word: str) -> str:
        if word.isascii():
            return lower(word)
        return str(preprocess(lower(normalize("NFC", _CURLED.sub("'", word))), code))

    return spelled


def with_capitals(
    counts: Mapping[str, float], language: str, names: Iterable[str] = ()
) -> Iterator[tuple[str, float]]:
    """Folded counts, with a capital for the share of each that is likely to be a name."""
    shares, capitalized = _name_shares(counts, language), orthography(language).capitalized
    for name in names:
        shares[name] = max(shares.get(name, 0.0), _KNOWN_NAME_SHARE)
    for word, count in counts.items():
        # Whole counts add up exactly, so words of equal frequency stay equal.
        named = float(round(count * shares.get(word, 0.0))) if word.islower() else 0.0
        yield word, count - named
        if named:
            yield capitalized(word), named


def _name_shares(counts: Mapping[str, float], language: str) -> dict[str, float]:
    """wordfreq has no case, but a name is in use in other languages too, and a word is not.

    The median keeps a few related languages from speaking for the rest.
    """
    others = [code for code in _LONG_LISTS if language_code(code) != language]
    abroad = defaultdict(list)
    for code in others:
        for centibels, words in enumerate(_buckets(code)):
            for word in counts.keys() & words:
                abroad[word].append(centibels)
    middle = len(others) // 2
    return {
        word: min(1.0, _HOME_ADVANTAGE * _count(sorted(found)[middle]) / counts[word])
        for word, found in abroad.items()
        if len(found) > middle
    }


def _wordfreq_code(name: str) -> str:
    codes = require_extra("wordfreq", "lexicons", name).available_languages()
    return _package_code(name, codes, "give a file of words and counts")


def _buckets(code: str) -> list[list[str]]:
    """One of wordfreq's lists: the words of each frequency, a centibel apart, commonest first."""
    wordfreq = require_extra("wordfreq", "lexicons", f"wordfreq:{code}")
    buckets: list[list[str]] = wordfreq.read_cBpack(wordfreq.available_languages()[code])
    return buckets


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
