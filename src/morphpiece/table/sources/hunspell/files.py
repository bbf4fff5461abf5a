"""A `.aff` file's rules and a `.dic` file's headwords, found and read as Hunspell does it.

spylls reads them too, but takes flags for characters where Hunspell takes them for bytes. That
garbles a third of the Hungarian dictionary's flag aliases.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from morphpiece.core.letters import shared_start
from morphpiece.errors import MorphPieceError
from morphpiece.io.documents import Text, documents
from morphpiece.io.files import StrPath
from morphpiece.table.report import BuildReport
from morphpiece.table.sources.format import BrokenRow
from morphpiece.table.sources.listing import ReadOptions

_FLAG_TYPES = {"": ".", "UTF-8": ".", "long": "..", "num": r"(?:^|(?<=,))\d+"}
_SYNONYMS = {"PSEUDOROOT": "NEEDAFFIX"}
_FIELD = re.compile(r"[^ \t]+")
_UNDECODED = re.compile("[\udc80-\udcff]")
_CONDITION_PART = re.compile(r"\[(\^?)([^\]]+)\]|(.)")
# A word may hold spaces, so its description starts at a tab or at a tag such as `po:`.
_DESCRIPTION = re.compile(r"\t| +(?=\w\w:)")
_SLASH = re.compile(r"(?<!\\)/")

_PACKINGS = ("", ".gz", ".bz2", ".xz", ".zst", ".zip")
_NAME = re.compile(rf"(?is)(.*)\.(dic|aff)(?:{'|'.join(map(re.escape, _PACKINGS))})")
_PYTHON_ENCODINGS = {"microsoft-cp1251": "cp1251", "tis620-2533": "tis-620"}
_TOP_LINES = 200
_LICENCE = re.compile(
    r"\b(?:[AL]?GPL|MPL|LPPL|BSD|MIT|CC0|CC[- ]BY(?:-[A-Z]{2})*)(?![A-Z])|Apache|Creative Commons"
    r"|(?i:(?:(?:Lesser |Library |Affero )?General|Mozilla|LaTeX Project) Public Licen[cs]e)"
)

Flags = frozenset[str]
Alias = TypeVar("Alias")


class AffixRule(NamedTuple):
    flag: str
    is_prefix: bool
    crosses: bool
    """Whether it may stand with an affix on the word's other side."""
    strip: str
    add: str
    condition: str
    flags: Flags
    """Its continuation classes, and marks such as NEEDAFFIX."""
    line: int

    @property
    def letters(self) -> str:
        """What it adds, less what it only puts back: `ing`, where `t` becomes `ting`."""
        step = -1 if self.is_prefix else 1
        add = self.add[::step]
        return add[shared_start(add.lower(), self.strip[::step].lower()) :][::step]


class Headword(NamedTuple):
    text: str
    flags: Flags
    lemma: str
    """The text itself, unless a `st:` field says whose irregular form this is."""
    line: int


@dataclass
class AffixFile:
    encoding: str
    settings: dict[str, str] = field(default_factory=dict)
    """The first value of each directive that is no table."""
    rules: list[AffixRule] = field(default_factory=list)
    flag_aliases: list[Flags] = field(default_factory=list)
    description_aliases: list[str] = field(default_factory=list)
    conversions: dict[str, dict[str, str]] = field(
        default_factory=lambda: {"ICONV": {}, "OCONV": {}}
    )
    _known_flags: dict[str, Flags] = field(default_factory=dict)

    def mark(self, directive: str) -> str | None:
        """The flag that a directive such as NEEDAFFIX names."""
        return next(iter(self.split_flags(self.settings.get(directive, ""))), None)

    def split_flags(self, text: str) -> list[str]:
        kind = self.settings.get("FLAG", "")
        if kind != "UTF-8" and self.encoding == "utf-8":
            text = text.encode("utf-8", "surrogateescape").decode("latin-1")
        flags = re.findall(_FLAG_TYPES[kind], text)
        return [flag.lstrip("0") or "0" for flag in flags] if kind == "num" else flags

    def flags(self, text: str) -> Flags:
        """The flags behind a slash, which are an alias's number if there are aliases."""
        if text not in self._known_flags:
            if self.flag_aliases and text:
                if (flags := _numbered(self.flag_aliases, text)) is None:
                    raise BrokenRow(f"no AF line defines the alias {text[:20]!r}")
                self._known_flags[text] = flags
            else:
                self._known_flags[text] = frozenset(self.split_flags(text))
        return self._known_flags[text]

    def letters(self, text: str) -> str:
        """Without the characters that IGNORE lists, such as Arabic's vowel marks."""
        if _UNDECODED.search(text):
            raise BrokenRow(f"this is not {self.encoding.upper()} text, which the .aff's SET names")
        return text.translate(self._ignored)

    @cached_property
    def _ignored(self) -> dict[int, None]:
        return dict.fromkeys(map(ord, self.settings.get("IGNORE", "")))


def _directives(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The number and the fields of each line that is neither blank nor a comment."""
    for number, line in enumerate(lines, 1):
        if (fields := _FIELD.findall(line)) and not fields[0].startswith("#"):
            yield number, fields


def _settings_of(lines: Iterable[str]) -> dict[str, str]:
    """They hold for the whole file, wherever they stand: Arabic's SET is on line 24,139."""
    settings: dict[str, str] = {}
    for _, (name, *values) in _directives(lines):
        settings.setdefault(_SYNONYMS.get(name, name), values[0] if values else "")
    return settings


def is_count(line: str) -> bool:
    """Whether this is the number of words, as a `.dic` file's first line should be."""
    return re.fullmatch(r"\s*\d+(?:\s+(?:\d+|#.*))?\s*", line) is not None


class _TableReader:
    """Adds the lines of a `.aff` file's tables to it, one by one."""

    def __init__(self, affixes: AffixFile) -> None:
        self._affixes = affixes
        self._crosses: dict[tuple[str, str], bool] = {}
        self._opened: set[str] = set()

    def read(self, fields: list[str], line: int) -> None:
        name, *values = fields
        if name in ("PFX", "SFX"):
            self._read_affix(name, values, line)
        elif name not in self._opened:  # a table's first line gives its length
            self._opened.add(name)
        elif name == "AF":
            flags = self._affixes.split_flags("".join(values[:1]))
            self._affixes.flag_aliases.append(frozenset(flags))
        elif name == "AM":
            self._affixes.description_aliases.append(" ".join(values))
        elif name in self._affixes.conversions and len(values) > 1:
            self._affixes.conversions[name][values[0]] = values[1]

    def _read_affix(self, name: str, values: list[str], line: int) -> None:
        affixes = self._affixes
        if len(values) < 3 or not (flags := affixes.split_flags(values[0])):
            raise BrokenRow(f"a rule reads `{name} flag strip add condition`")
        flag, (strip, written, condition, *_) = flags[0], [*values[1:], "."]
        if strip in ("Y", "N") and written.isdecimal() and written != "0":
            self._crosses[name, flag] = strip == "Y"
            return
        if (name, flag) not in self._crosses:
            if strip in ("Y", "N") and written == "0":  # a table without rules
                return
            raise BrokenRow(f"no line such as `{name} {values[0]} Y 1` stands above this rule")
        add, _, continuation = written.partition("/")
        strip, add = ("" if text == "0" else affixes.letters(text) for text in (strip, add))
        crosses, continued = self._crosses[name, flag], affixes.flags(continuation)
        affixes.rules.append(
            AffixRule(flag, name == "PFX", crosses, strip, add, condition, continued, line)
        )


def _headword(line: str, number: int, affixes: AffixFile) -> Headword | None:
    """None for a blank line or a comment."""
    if not line.strip() or line[0] in "\t#/":
        return None
    entry, *described = _DESCRIPTION.split(line, maxsplit=1)
    text, *flags = _SLASH.split(entry.strip(" "), maxsplit=1)
    text = affixes.letters(text.replace("\\/", "/")).strip()
    description = "".join(described).strip()
    description = _numbered(affixes.description_aliases, description) or description
    stem = re.search(r"(?<!\S)st:(\S+)", description) if description else None
    lemma = affixes.letters(stem[1]) if stem else text
    return Headword(text, affixes.flags("".join(flags).partition(" ")[0]), lemma, number)


@lru_cache(1 << 14)
def condition_pattern(condition: str) -> tuple[int, re.Pattern[str]]:
    """How many letters a condition looks at, and their pattern. Brackets hold no ranges."""
    parts = [
        f"[{negation}{re.escape(letters)}]" if letters else one if one == "." else re.escape(one)
        for negation, letters, one in _CONDITION_PART.findall(condition)
    ]
    return len(parts), re.compile("".join(parts))


def _numbered(aliases: list[Alias], number: str) -> Alias | None:
    is_listed = number.isdecimal() and len(number) < 10 and 0 < int(number) <= len(aliases)
    return aliases[int(number) - 1] if is_listed else None


def extension(name: StrPath) -> str | None:
    """`dic` or `aff`, packed or not."""
    match = _NAME.fullmatch(str(name))
    return match[2].lower() if match else None


def partner(path: StrPath) -> Path | None:
    """The `.aff` beside a `.dic`, or the `.dic` beside a `.aff`."""
    if not (match := _NAME.fullmatch(str(path))):
        return None
    other = "aff" if match[2].lower() == "dic" else "dic"
    names = (f"{match[1]}.{each}{end}" for end in _PACKINGS for each in (other, other.upper()))
    return next((Path(name) for name in names if Path(name).is_file()), None)


def affix_texts(path: StrPath, dic: Text) -> Iterator[Text]:
    """The `.aff` beside the file `path` or, if that is an archive, beside `dic` in it."""
    if extension(path) == "dic" and (beside := partner(path)):
        yield from (each for each in documents(beside) if isinstance(each, Text))
    elif dic.name != Path(path).name and extension(dic.name) == "dic":
        for each in documents(path):
            if isinstance(each, Text) and each.name.lower() == f"{dic.name[:-3].lower()}aff":
                yield each


def lines_of(text: Text, encoding: str | None = None) -> Iterator[str]:
    """Comments and flags need not be text, so a byte that is none passes as a surrogate."""
    return replace(text, encoding=encoding, errors="surrogateescape").lines()


def stated_licence(*texts: Text) -> str | None:
    for text in texts:
        top = enumerate(islice(lines_of(text), _TOP_LINES), 1)
        comments = [(number, line) for number, line in top if line.startswith(("#", "\t", "/"))]
        if found := [
            (number, name) for number, line in comments for name in _LICENCE.findall(line)
        ]:
            names = ", ".join(dict.fromkeys(name for _, name in found))
            return f"its comments name {names}; read them at {text.name}:{found[0][0]}"
    return None


def read_affixes(aff: Text, report: BuildReport, options: ReadOptions) -> AffixFile:
    """The encoding of `options` holds if the file names none."""
    name = _settings_of(lines_of(aff)).get("SET") or options.encoding or "ISO8859-1"
    try:
        codec = codecs.lookup(_PYTHON_ENCODINGS.get(name.lower(), name)).name
        affixes = AffixFile(codec, _settings_of(lines_of(aff, codec)))
    except LookupError:
        raise MorphPieceError(
            f"{aff.name}: unknown encoding {name!r}; save both files as UTF-8, with `SET UTF-8`"
        ) from None
    if (kind := affixes.settings.get("FLAG", "")) not in _FLAG_TYPES:
        raise MorphPieceError(f"{aff.name}: unknown FLAG {kind!r}; write long, num or UTF-8")
    tables = _TableReader(affixes)
    for number, fields in _directives(lines_of(aff, codec)):
        try:
            tables.read(fields, number)
        except BrokenRow as error:
            shown = [_UNDECODED.sub("?", " ".join(fields))]
            report.broken(aff.name, number, error, shown, skip=options.skip_bad_rows)
    return affixes


def read_headwords(
    dic: Text, affixes: AffixFile, report: BuildReport, options: ReadOptions
) -> Iterator[Headword]:
    _check_encoding(dic, affixes.encoding)
    filled = (each for each in enumerate(lines_of(dic, affixes.encoding), 1) if each[1].strip())
    for index, (number, line) in enumerate(filled):
        try:
            if (index or not is_count(line)) and (word := _headword(line, number, affixes)):
                yield word
        except BrokenRow as error:
            shown = [_UNDECODED.sub("?", line)]
            report.broken(dic.name, number, error, shown, skip=options.skip_bad_rows)


def _check_encoding(dic: Text, encoding: str) -> None:
    """An editor saves as UTF-8 and leaves SET as it was, which would garble every accent."""
    if encoding != "utf-8":
        text = "".join(lines_of(dic))
        if not _UNDECODED.search(text) and text != "".join(lines_of(dic, encoding)):
            raise MorphPieceError(
                f"{dic.name} is UTF-8 text, but Hunspell would read it as {encoding.upper()}; "
                "save the .aff as UTF-8 too, with the line `SET UTF-8`"
            )
