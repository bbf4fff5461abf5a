"""Data that Python packages carry, named as in `simplemma:fin` and `wordfreq:fin`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import regex

from morphpiece.errors import MorphPieceError
from morphpiece.extras import require_extra
from morphpiece.text.language import language_code

LICENCES = {
    "simplemma": "mixed (ODbL, CC BY-SA and others); see the credits in simplemma's README",
    "wordfreq": "CC BY-SA 4.0; credit Robyn Speer and the SUBTLEX lists, as wordfreq's README asks",
}

# wordfreq also lists numbers, with their digits zeroed, and emoji.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['·\u200c\u200d]\p{L}[\p{L}\p{M}]*)*")
_WORDS_COUNTED = 1e9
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


def wordfreq_counts(name: str) -> Iterator[tuple[str, float]]:
    """Words in lower case, with their counts in a billion words. `ß` is written `ss`."""
    wordfreq = require_extra("wordfreq", "lexicons", name)
    files = wordfreq.available_languages()
    code = _package_code(name, files, "give a file of words and counts")
    for centibels, words in enumerate(wordfreq.read_cBpack(files[code])):
        count = float(round(_WORDS_COUNTED * wordfreq.cB_to_freq(-centibels)))
        for word in filter(_WORD.fullmatch, words):
            # Case folding has made each final sigma an inner one.
            yield f"{word[:-1]}ς" if word[1:].endswith("σ") else word, count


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
