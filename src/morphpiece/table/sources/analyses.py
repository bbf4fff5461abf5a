"""What `lt-proc`, `hfst-lookup` or `flookup` prints for a list of words, as lemmas and forms.

An analysis names no morphemes, so the builder finds them.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from sys import intern
from typing import NamedTuple

import regex

from morphpiece.core.language import orthography
from morphpiece.core.letters import plain
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text
from morphpiece.io.progress import track
from morphpiece.table.report import BuildReport
from morphpiece.table.resemblance import spells
from morphpiece.table.rows import Inflection, Row
from morphpiece.table.sources.format import BrokenRow, Noise, Origin, checked_word, marked_row
from morphpiece.table.sources.listing import ReadOptions
from morphpiece.table.sources.lists import SEGMENTATIONS, pieces_of

_FUNCTION, _PRONOUN = "function word", "pronoun"
_TAGS_OF_CLASS = {
    "N": "n nn noun",
    "PROPN": "np prop propn nprop",
    "V": "v verb vblex vbser vbhaver vbmod vbsint vbdo vaux",
    "ADJ": "a adj",
    "ADV": "adv",
    _FUNCTION: "adp art cc cconj cnjadv cnjcoo cnjsub conj cs po post pr prep rel sconj",
    _PRONOUN: "det prn pron",
}
_CLASS_OF_TAG = {tag: name for name, tags in _TAGS_OF_CLASS.items() for tag in tags.split()}

_SILENT = re.compile(r"@(?:[PNRDCU]\.[^@]+|_EPSILON_SYMBOL_|0)@")
_WORD_ID = re.compile(r"\[WORD_ID=([^\]]*)\]")
_SQUARE_TAG = re.compile(r"\[(?:U?POS=|/)?([^\[\]]*)\]")
_PLUS_TAG = re.compile(r"\+([^+#]+)")
_PART = re.compile(r"([^<>+#]+)((?:<[^<>]*>)*)")
_TAG = re.compile(r"<\+?([^<>]*)>")

_SAMPLE_LINES, _MOST_LINES_OF_FORMATTING = 500, 50_000
# What follows a backslash is text, and so is all that stands outside a `^word/analysis$`.
_UNIT = re.compile(r"\\.|\^((?:\\.|[^\\^$])*+)(\$?)")
# Formatting stands in square brackets, and may hold any sign and run over several lines.
_FORMATTING = re.compile(r"(\\.|\^(?:\\.|[^\\^$])*+)|\[(?:\\.|[^\\\]])*+(\]|\\?$)")
_UNIT_FIELD = re.compile(r"(?:\\.|[^\\/])+")
_ANALYSED_UNIT = re.compile(r"\^[^\t^$/]+/[^\t^$]+\$")
_ESCAPE = re.compile(r"\\(.)")
_WEIGHT = r"-?(?:\d+(?:[.,]\d+)?(?:e[-+]?\d+)?|inf)"
_STREAM_WEIGHT = re.compile(rf"~{_WEIGHT}~$|<W:{_WEIGHT}>$")
_LOOKUP_LINE = re.compile(rf"[^\t]*\t[^\t]+(?:\t(?:{_WEIGHT}|\+\?))?")
# lt-expand marks a pair that holds one way only with `:>:` or `:<:`.
_PAIR_LINE = re.compile(rf"([^\t:]*):(?:[<>]:)?([^\t]*)(?:\t{_WEIGHT})?")
_COHORT = re.compile(r'"<.+>"')
_TAG_SIGNS = re.compile(r"[+<\[]")
_BOUNDARY_SIGNS = re.compile(r"[<>{}\[\]^]")
_UNKNOWN = re.compile(r"\+\?(?:\tinf)?$")
_PROMPTS = re.compile(r"^(?:> )+")

_HOMONYM_NUMBER = regex.compile(r"(?<=\p{L})_?\p{N}+$")
_NO_LETTER = regex.compile(r"[^\p{L}\p{M}]")
_HEAD_LETTERS = 3
_PRONOUN_LETTERS = 3


class TaggedLemma(NamedTuple):
    """A word, a part of a compound, or a clitic."""

    lemma: str
    tags: tuple[str, ...]

    @property
    def word_class(self) -> str:
        """As UniMorph names it, or empty if no tag is known to give it."""
        found = [name for tag in self.tags if (name := _CLASS_OF_TAG.get(tag.lower()))]
        return "PROPN" if "PROPN" in found else next(iter(found), "")

    @property
    def is_function_word(self) -> bool:
        return self.word_class in (_FUNCTION, _PRONOUN)

    @property
    def is_pronoun(self) -> bool:
        return self.word_class == _PRONOUN

    @property
    def is_content_word(self) -> bool:
        """A part with no tags stands before a compound's `#`."""
        return self.word_class not in ("", _FUNCTION, _PRONOUN) or not self.tags


def parts_of(analysis: str) -> list[TaggedLemma]:
    text = _SQUARE_TAG.sub(r"<\1>", _WORD_ID.sub(r"\1", _SILENT.sub("", analysis)))
    if "<" not in text:
        text = _PLUS_TAG.sub(r"<\1>", text)
    text = re.sub(r"^(?:<[^<>]*>)+", "", text)
    return [TaggedLemma(lemma, tuple(_TAG.findall(tags))) for lemma, tags in _PART.findall(text)]


def has_tags(analysis: str) -> bool:
    """Or else what follows a `+` may be a suffix, as in `cat+s` and `ev+DA`."""
    parts = parts_of(analysis)
    if "<" in analysis or "[WORD_ID=" in analysis:
        return any(part.tags for part in parts)
    return any(part.word_class and not "".join(part.tags).islower() for part in parts)


Answer = tuple[str, str | None]
"""A word and one analysis, or None if the analyzer does not know the word."""
Analyses = dict[str | None, int]
"""A word's analyses, each with the line where it first stands. None is an unknown word's."""


@dataclass(frozen=True)
class OutputStyle:
    title: str
    answers: Callable[[str], list[Answer]]
    """Those on one line."""
    cleaned: Callable[[Iterable[str]], Iterator[str]]
    """The lines, without what else the program prints."""


def _without_formatting(lines: Iterable[str]) -> Iterator[str]:
    """A bracket that is never closed is left as a last line of its own."""
    opened = ""
    for line in lines:
        line = opened + line
        opened = "[" * any(found[2] not in (None, "]") for found in _FORMATTING.finditer(line))
        yield _FORMATTING.sub(r"\1", line)
    yield opened


def _without_prompts(lines: Iterable[str]) -> Iterator[str]:
    """And without the words that `hfst-optimized-lookup --echo` repeats before their analyses."""
    bare = chain((_PROMPTS.sub("", line).rstrip() for line in lines), [""] * 2)
    for (line, following), (_, next_but_one) in pairwise(pairwise(bare)):
        yield "" if (following or next_but_one).startswith(f"{line}\t") else line


def _stream_answers(line: str) -> list[Answer]:
    if line == "[":
        raise BrokenRow("a [ opens formatting that no ] closes")
    answers: list[Answer] = []
    for unit in _UNIT.finditer(line):
        if unit[1] is None:
            continue
        fields = [_ESCAPE.sub(r"\1", field) for field in _UNIT_FIELD.findall(unit[1])]
        if not unit[2] or len(fields) < 2:
            raise BrokenRow(f"{unit[0][:60]!r} is not a whole ^word/analysis$")
        for each in fields[1:]:
            answers.append((fields[0], None if each[0] == "*" else _STREAM_WEIGHT.sub("", each)))
    return answers


def _lookup_answers(line: str) -> list[Answer]:
    if not line:
        return []
    if not _LOOKUP_LINE.fullmatch(line):
        raise BrokenRow(f"{line[:60]!r} is not a word, a tab and an analysis")
    word, analysis = line.split("\t")[:2]
    return [(word.strip(), None) if _UNKNOWN.search(line) else _word_first(word, analysis)]


def _pair_answers(line: str) -> list[Answer]:
    if not line:
        return []
    if not (pair := _PAIR_LINE.fullmatch(line)):
        raise BrokenRow(f"{line[:60]!r} is not a word, a colon and an analysis")
    return [_word_first(pair[1], pair[2])]


def _word_first(left: str, right: str) -> tuple[str, str]:
    """A generator prints the analysis first."""
    is_generated = len(_TAG_SIGNS.findall(left)) > len(_TAG_SIGNS.findall(right))
    return (right.strip(), left.strip()) if is_generated else (left.strip(), right.strip())


STREAM = OutputStyle("analyses from lt-proc or hfst-proc", _stream_answers, _without_formatting)
LOOKUP = OutputStyle("analyses from hfst-lookup or flookup", _lookup_answers, _without_prompts)
PAIRS = OutputStyle("analyses from lt-expand or hfst-fst2strings", _pair_answers, _without_prompts)


def _output_style(text: Text) -> OutputStyle | None:
    """None if the text is not an analyzer's output."""
    unformatted = _without_formatting(islice(text.lines(), _MOST_LINES_OF_FORMATTING))
    lines = list(islice(filter(str.strip, unformatted), _SAMPLE_LINES))
    if 2 * sum(_ANALYSED_UNIT.search(line) is not None for line in lines) > len(lines):
        return STREAM
    sample = list(_without_prompts(islice(text.lines(), _SAMPLE_LINES)))
    lines = list(filter(None, sample))
    if any(_COHORT.fullmatch(line) and after[0] == "\t" for line, after in pairwise(lines)):
        raise MorphPieceError(
            f"{text.name} is in Constraint Grammar's format; run the analyzer without its cg option"
        )
    pairs = [_word_first(pair[1], pair[2]) for pair in map(_PAIR_LINE.fullmatch, lines) if pair]
    if 2 * sum(has_tags(analysis) for _, analysis in pairs) > len(lines):
        return PAIRS
    rows = list(filter(_LOOKUP_LINE.fullmatch, lines))
    if 2 * len(rows) <= len(lines):
        return None
    # A list of words and their segmentations has two columns too, but none of these signs.
    is_tagged = 2 * sum(has_tags(_word_first(*row.split("\t")[:2])[1]) for row in rows) > len(rows)
    firsts = [line.partition("\t")[0] for line in sample]
    is_spaced = all(one == other for one, other in pairwise(firsts) if one and other)
    is_weighed = is_spaced and len(sample) > len(lines) and all(r.count("\t") == 2 for r in rows)
    return LOOKUP if is_tagged or is_weighed or any(map(_UNKNOWN.search, rows)) else None


def analysed_rows(text: Text, report: BuildReport, options: ReadOptions) -> Iterator[Row] | None:
    """None if the text is not an analyzer's output."""
    style = _output_style(text)
    return _rows(text, style, report, options) if style else None


def _rows(
    text: Text, style: OutputStyle, report: BuildReport, options: ReadOptions
) -> Iterator[Row]:
    dropped_before = report.dropped.total()
    words = _analyses_by_word(text, style, report, options.skip_bad_rows)
    if not any(analysis for word in words if word[:1].isalpha() for analysis in words[word]):
        raise MorphPieceError(
            f"{text.name}: the analyzer knew none of the {len(words):,} words; "
            "if it is a generator, turn it round with hfst-invert or flookup -i"
        )
    count = report.dropped.total() - dropped_before
    lower = orthography(options.language).lower
    for word, analyses in track(words.items(), f"Finding the lemmas of {text.name}", len(words)):
        # The programs give `Horses` the lemma `Horse`, which is no other word than `horse`.
        known = {lower(each) for each in words.get(lower(word), ()) if each and word != lower(word)}
        parsed = {each: parts_of(each) for each in analyses if each}
        for analysis, line in analyses.items():
            try:
                if not analysis:
                    raise Noise("unknown to the analyzer")
                if _BOUNDARY_SIGNS.search(word):
                    raise Noise("not a word")
                if lower(analysis) in known:
                    raise Noise("listed in lower case too")
                _check_is_best(parsed[analysis], list(parsed.values()))
                origin = Origin(text.name, line, options.language)
                rows = _rows_of(checked_word(word), analysis, parsed[analysis], origin, lower)
            except (Noise, BrokenRow) as reason:
                count += 1
                label = str(reason) if isinstance(reason, Noise) else "unclear analysis"
                report.drop_line(text.name, line, label, [word, analysis or ""])
            else:
                count += len(rows)
                yield from rows
    report.sources.append((text.name, style.title, count))


def _analyses_by_word(
    text: Text, style: OutputStyle, report: BuildReport, skip_bad_rows: bool
) -> dict[str, Analyses]:
    words: dict[str, Analyses] = {}
    for number, line in enumerate(track(style.cleaned(text.lines()), f"Reading {text.name}"), 1):
        try:
            for word, analysis in style.answers(unicodedata.normalize("NFC", line)):
                if analysis and has_tags(word):
                    raise BrokenRow(
                        f"{word[:60]!r} is an analysis, and so is what stands beside it"
                    )
                words.setdefault(word, {}).setdefault(analysis, number)
        except BrokenRow as error:
            report.broken(text.name, number, error, [line], skip=skip_bad_rows)
    return words


def _check_is_best(parts: list[TaggedLemma], readings: list[list[TaggedLemma]]) -> None:
    """Analyzers list their readings in no order, and find compounds in many simple words."""
    if not _is_function_word(parts) and any(map(_is_function_word, readings)):
        raise Noise("function word")
    if len(_stems(parts)) > min(len(_stems(each)) for each in readings):
        raise Noise("a reading has fewer stems")


def _is_function_word(parts: list[TaggedLemma]) -> bool:
    return len(parts) == 1 and parts[0].is_function_word


def _stems(parts: list[TaggedLemma]) -> list[TaggedLemma]:
    """Without the clitics."""
    return [part for part in parts if part.is_content_word] or parts[:1]


def _rows_of(
    word: str, analysis: str, parts: list[TaggedLemma], origin: Origin, lower: Callable[[str], str]
) -> list[Row]:
    pieces = [] if has_tags(analysis) else pieces_of(word, analysis)
    if len(pieces) > 1 and spells(word, pieces) and analysis[1:].islower():
        return list(SEGMENTATIONS.parse([word, analysis], origin))
    if not (stems := _stems(parts)):
        raise Noise("no lemma")
    lemmas, head = [_lemma(part, word) for part in stems], stems[-1]
    if lemmas[0].islower():
        word = lower(word)
    if _is_function_word(parts):
        # A pronoun may decline as an adjective does: `allur`, `allt`. A suppletive one stays whole.
        declines = head.is_pronoun and plain(word).startswith(plain(lemmas[0])[:_PRONOUN_LETTERS])
        return [Inflection(lemmas[0] if declines else word, word, "", (), *origin[:2])]
    lemma = intern(_compound_lemma(word, lemmas[-1], lower) if len(stems) > 1 else lemmas[0])
    features = intern(";".join((head.word_class, *head.tags[1:]))) if head.word_class else ""
    row = Inflection(lemma, word, features, (), origin.source, origin.line)
    return [row, marked_row(lemma, lemmas, origin)] if len(stems) > 1 else [row]


def _lemma(part: TaggedLemma, word: str) -> str:
    lemma = checked_word(part.lemma if part.lemma in word else _HOMONYM_NUMBER.sub("", part.lemma))
    if any(sign not in word for sign in _NO_LETTER.findall(lemma)):
        raise Noise("unclear analysis")
    return lemma


def _compound_lemma(word: str, head: str, lower: Callable[[str], str]) -> str:
    """The word's start as it is written, and the lemma of its last part."""
    small = lower(head)
    for length in range(len(small), min(_HEAD_LETTERS, len(small) - 1) - 1, -1):
        if length and (start := word.rfind(small[:length])) > 0:
            return checked_word(word[:start] + small)
    raise Noise("unclear analysis")
