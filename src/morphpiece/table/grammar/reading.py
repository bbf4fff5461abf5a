"""Finding a grammar's file, and reading what it says."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from morphpiece.bundled import bundled_grammars, english_name
from morphpiece.core.morphemes import bare
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.settings import checked, choices, mistake, parse_toml, read_text
from morphpiece.load import find
from morphpiece.table.clitics import Seam
from morphpiece.table.grammar import definition as kinds
from morphpiece.table.grammar.definition import ADVERB, PARENT, PARTICLE, Grammar, Regex, Rewrite

MOST_PLACES = 16
LETTERS = re.compile(r"[^\s#+=>,;|/?-]+(?:-[^\s#+=>,;|/?-]+)*")
_CLITICS = re.compile(r"^\[clitics\].*?(?=^\[|\Z)", re.MULTILINE | re.DOTALL)


def grammar_file(grammar: StrPath) -> Path:
    """A file stands for itself, and a language's name or code for the bundled grammar."""
    if not isinstance(grammar, str | PathLike):
        raise MorphPieceError(f"grammar is {grammar!r}; give a bundled name or a TOML file")
    found, bundled = find(grammar, portable=False), bundled_grammars()
    if found.build and found.build[:3] in bundled:
        return bundled[found.build[:3]]
    if found.build or (found.kind == "missing" and str(grammar).isalnum()):
        names = [english_name(code).lower() for code in bundled]
        raise MorphPieceError(
            f"no bundled grammar {grammar!r}; give a TOML file, or none to have one learned, "
            f"or else: {choices(str(grammar).lower(), names)}"
        )
    return Path(grammar)


def read_grammar(grammar: StrPath) -> Grammar:
    return parse_grammar(read_text(grammar_file(grammar)), str(grammar))


def clitic_grammar(language: str) -> Grammar | None:
    """The clitics of the language's bundled grammar, if it has any, as a grammar of their own."""
    path = bundled_grammars().get(language)
    text = read_text(path) if path else ""
    if not (section := _CLITICS.search(text)):
        return None
    full = parse_grammar(text, language)
    return Grammar(
        text=section[0], letters=full.letters, roots=full.roots, clitic_rules=full.clitic_rules
    )


def parse_grammar(text: str, name: str) -> Grammar:
    values = parse_toml(unicodedata.normalize("NFC", text), name)
    grammar = Grammar(text=text, **asdict(checked(values, kinds.Keys, name, hook=_read_value)))
    if not grammar.parts and (grammar.slots or not grammar.clitics):
        raise mistake(name, "classes", "there is no word class; add one such as [classes.noun]")
    for key, each in grammar.classes.items():
        if key != PARENT and not each.orders:
            raise mistake(name, f"classes.{key}.orders", 'list the slots, as in ["plural? case?"]')
    for key, used, kind, known in _references(grammar):
        for unknown in (each for each in used if each not in known):
            raise mistake(name, key, f"there is no {kind} {unknown!r}; {choices(unknown, known)}")
    return grammar


def _references(grammar: Grammar) -> Iterator[tuple[str, Iterable[str], str, Collection[str]]]:
    """Each key that names other things: the names, their kind, and those that exist."""
    parts, compounds, places = grammar.parts, grammar.compounds, {*grammar.slots, *grammar.groups}
    for name, slots in grammar.groups.items():
        yield f"groups.{name}", slots, "slot", grammar.slots
    for name, each in grammar.classes.items():
        used = [place.name for order in each.orders for place in order]
        yield f"classes.{name}.orders", used, "slot or group", places
        yield f"classes.{name}.of", filter(None, [each.of]), "class", parts
    for rule in grammar.formations:
        key = f"{'regular' if rule.regular else 'attested'}.{rule.parent_part}>{rule.part}"
        yield key, [rule.parent_part], "class", parts
        yield key, [rule.part], "class", {*parts, ADVERB, PARTICLE}
    linked = [link.part for link in compounds.links]
    yield "compounds", [*compounds.heads, *compounds.bare, *linked], "class", parts


def _read_value(kind: type, value: object) -> object:
    """Every value of our own types is written as a text or a list of texts."""
    texts: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("give text in quotes or a list of it")
    return kind(_READERS[kind](texts))


def _words(texts: list[str]) -> list[str]:
    """In NFC, as a table's words are, even where an escape gave the letters."""
    return unicodedata.normalize("NFC", " ".join(texts)).split()


def _letters(text: str) -> str:
    if not LETTERS.fullmatch(text):
        raise ValueError(f'{text!r:.60} has a stray mark; give letters, as in "ssa sta"')
    if text != text.lower():
        raise ValueError(f"{text!r:.60} has a capital; write it in lower case")
    return text


def _alphabet(texts: list[str]) -> str:
    letters = "".join(texts)
    if re.search(r"(?<!\\)\]", letters):
        raise ValueError('give the letters without brackets, as in "a-zäö"')
    return letters and _regex(f"[{letters}]").pattern[1:-1]


def _citations(texts: list[str]) -> list[str]:
    endings = {"" if each == "-" else _letters(each) for each in _words(texts) or ["-"]}
    return sorted(endings, key=lambda ending: (-len(ending), ending))


def _chain(text: str) -> tuple[str, ...]:
    return tuple(map(_letters, text.split("+")))


def _deriver(affix: str) -> tuple[str, tuple[str, ...]]:
    if affix == "-":
        return "", ()
    if affix.endswith("#"):
        return _letters(affix[:-1]), (affix,)
    letters, _, chain = affix.partition("=")
    return _letters(letters), tuple(f"#{each}" for each in _chain(chain or letters))


def _pair(text: str) -> tuple[str, str]:
    first, _, second = text.partition("=")
    if not first or not second:
        raise ValueError(f"{text!r:.60} is no pair; write first=second, without spaces")
    return first, _letters(second)


def _seam(text: str) -> Seam:
    sides = [side.split("+") for side in text.split("=")]
    if list(map(len, sides)) != [2, 2] or not any(sides[0]):
        raise ValueError(f"{text!r:.60} is no change; write it as mos+nos=mo+nos, without spaces")
    return Seam(*(letters and _letters(letters) for side in sides for letters in side))


def _split(text: str) -> tuple[str, tuple[str, ...]]:
    word, _, chain = text.rpartition("=")
    front, _, rest = chain.rpartition("#+")
    prefixes = [f"{_letters(each)}#" for each in front.split("#+")] if front else []
    stem, *suffixes = _chain(rest)
    morphemes = (*prefixes, stem, *(f"#{each}" for each in suffixes))
    return _letters(word or "".join(map(bare, morphemes))), morphemes


def _marked(text: str) -> str:
    if text.startswith("#") == text.endswith("#"):
        raise ValueError(f"{text!r:.60} needs one mark; write it as prefix# or #suffix")
    return text


def _order(text: str) -> tuple[kinds.OrderPlace, ...]:
    if len(places := text.split()) > MOST_PLACES:
        raise ValueError(f"an order has over {MOST_PLACES} slots; make two of it")
    return tuple(kinds.OrderPlace(each.removesuffix("?"), each.endswith("?")) for each in places)


def _rule(text: str) -> Rewrite:
    pattern, _, replacement = text.rpartition(">")
    if not pattern or "#" in replacement:
        raise ValueError(f"{text:.60} is no rule; write regex>letters, without spaces")
    return Rewrite(_regex(pattern, replacement), replacement)


def _regex(pattern: str, replacement: str = "") -> Regex:
    if {"\b", "\1"} & {*pattern, *replacement}:
        raise ValueError(f"{pattern!r:.60} has lost a backslash; put it in 'single quotes'")
    try:
        compiled = Regex(pattern)
        re.sub(pattern, replacement, "")
    except (re.error, IndexError, OverflowError, RecursionError, ValueError, Warning) as error:
        raise ValueError(f"{pattern:.60} is no valid regex ({error!s:.80}); mend it") from None
    return compiled


_READERS: dict[type, Callable[[list[str]], Any]] = {
    kinds.Letters: lambda texts: "".join(texts) and _letters(" ".join(texts)),
    kinds.Alphabet: _alphabet,
    kinds.Names: _words,
    kinds.Words: _words,
    kinds.Affixes: lambda texts: map(_letters, _words(texts)),
    kinds.Suffixes: lambda texts: (f"#{_letters(w.removeprefix('#'))}" for w in _words(texts)),
    kinds.Citations: _citations,
    kinds.Chains: lambda texts: {"".join(c): c for c in [(), *map(_chain, _words(texts))]},
    kinds.Derivers: lambda texts: map(_deriver, _words(texts)),
    # Not in NFC again, so that an escape can give a letter that NFC takes apart.
    kinds.Pairs: lambda texts: map(_pair, " ".join(texts).split()),
    kinds.Orders: lambda texts: map(_order, texts),
    kinds.Rules: lambda texts: map(_rule, _words(texts)),
    kinds.Stages: lambda texts: (kinds.Rules(map(_rule, text.split())) for text in texts),
    kinds.Slots: lambda texts: (tuple(map(_letters, _words([text]))) for text in texts),
    kinds.Seams: lambda texts: map(_seam, _words(texts)),
    kinds.Splits: lambda texts: map(_split, _words(texts)),
    kinds.Marked: lambda texts: map(_marked, _words(texts)),
    kinds.Regexes: lambda texts: map(_regex, texts),
}
