"""Finding a grammar's file, and checking what it says."""

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from morphpiece.bundled import bundled_grammars, bundled_path
from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.io.settings import Section, choices, read_text
from morphpiece.table.grammar.definition import (
    ADVERB,
    PARENT,
    PARTICLE,
    Compounding,
    Formation,
    Grammar,
    Linker,
    OrderPlace,
    Rewrite,
    WordClass,
)

MOST_PLACES = 16

_KEYS = """slots groups classes irregular forbidden letters bound_stems respelled roots
    participles hosts respelled_lemmas regular attested compounds inflected_names
    second_spelling stems""".split()
_CLASS_KEYS = "orders changes citations capital of prefixes implied".split()
_COMPOUND_KEYS = "heads bare links not_parts".split()
LETTERS = re.compile(r"[^\s#+=>,;|/?-]+(?:-[^\s#+=>,;|/?-]+)*")


def grammar_file(grammar: StrPath) -> Path:
    """A file stands for itself, and a language's code for the bundled grammar."""
    if not isinstance(grammar, str | PathLike):
        raise MorphPieceError(f"grammar is {grammar!r}; give a bundled name or a TOML file")
    is_name = isinstance(grammar, str) and grammar.replace("-", "").isalnum()
    if not is_name or Path(grammar).is_file():
        return Path(grammar)
    bundled, name = bundled_grammars(), str(grammar).lower()
    if name not in bundled:
        with suppress(MorphPieceError):
            name = bundled_path(name).parent.name
    if name not in bundled:
        raise MorphPieceError(
            f"no bundled grammar {grammar!r}; choose from {', '.join(bundled)}, give a TOML file, "
            "or give none to have one learned"
        )
    return bundled[name]


def read_grammar(grammar: StrPath) -> Grammar:
    return parse_grammar(read_text(grammar_file(grammar)), str(grammar))


def parse_grammar(text: str, name: str) -> Grammar:
    top = Section.parse(unicodedata.normalize("NFC", text), name)
    top.allow(_KEYS)
    listed = top.section("slots")
    slots = {slot: frozenset(_affixes(listed, slot)) for slot in listed}
    classes = _classes(top, _groups(top.section("groups"), slots))
    parts = {each.part for each in classes.values()} - {PARENT}
    irregular = top.section("irregular")
    letters = top.get("letters", str)
    return Grammar(
        text=text,
        slots=slots,
        classes=classes,
        irregular={lemma.lower(): tuple(_affixes(irregular, lemma)) for lemma in irregular},
        forbidden=tuple(_regex(top, "forbidden", each) for each in top.texts("forbidden")),
        word=_regex(top, "letters", f"(?i)[{letters}]+" if letters else r"\D+"),
        bound_stems=bool(top.get("bound_stems", bool)),
        inflected_names=top.get("inflected_names", bool) is not False,
        stems=_pairs(top, "stems"),
        second_spelling=_pairs(top, "second_spelling"),
        respelled=_pairs(top, "respelled"),
        roots=frozenset(top.words("roots")),
        participles=_rewrites(top, "participles", top.words("participles")),
        hosts=_rewrites(top, "hosts", top.words("hosts")),
        respelled_lemmas=_rewrites(top, "respelled_lemmas", top.words("respelled_lemmas")),
        formations=(*_formations(top, "regular", parts), *_formations(top, "attested", parts)),
        compounds=_compounding(top.section("compounds"), parts),
    )


def _groups(groups: Section, slots: Collection[str]) -> dict[str, tuple[str, ...]]:
    """The slots that each name in an order stands for."""
    return {slot: (slot,) for slot in slots} | {
        group: _names(groups, group, slots, "slot") for group in groups
    }


def _classes(top: Section, groups: Mapping[str, tuple[str, ...]]) -> dict[str, WordClass]:
    listed = top.section("classes")
    parts = [name for name in listed if name != PARENT and "of" not in listed.section(name)]
    if not parts:
        raise top.mistake("classes", "there is no word class; add one such as [classes.noun]")
    return {name: _word_class(name, listed.section(name), groups, parts) for name in listed}


def _word_class(
    name: str, section: Section, groups: Mapping[str, tuple[str, ...]], parts: Collection[str]
) -> WordClass:
    section.allow(_CLASS_KEYS)
    if "orders" not in section and name != PARENT:
        raise section.mistake("orders", 'this is missing; list the slots, as in ["plural? case?"]')
    citations = {
        "" if ending == "-" else _letters(section, "citations", ending)
        for ending in section.words("citations") or ["-"]
    }
    chains = [_chain(section, "prefixes", each) for each in section.words("prefixes")]
    return WordClass(
        part=next(iter(_names(section, "of", parts, "class")), name),
        orders=tuple(_order(section, order, groups) for order in section.texts("orders")),
        changes=tuple(
            _rewrites(section, "changes", stage.split()) for stage in section.texts("changes")
        ),
        citations=tuple(sorted(citations, key=lambda ending: (-len(ending), ending))),
        capital=bool(section.get("capital", bool)),
        prefixes={"".join(chain): chain for chain in [(), *chains]},
        implied=_marked_suffixes(section, "implied"),
    )


def _order(
    section: Section, order: str, groups: Mapping[str, tuple[str, ...]]
) -> tuple[OrderPlace, ...]:
    if len(order.split()) > MOST_PLACES:
        raise section.mistake("orders", f"an order has over {MOST_PLACES} slots; make two of it")
    names = [(written.removesuffix("?"), written.endswith("?")) for written in order.split()]
    return tuple(
        OrderPlace(groups[_known(section, "orders", name, groups, "slot or group")], optional)
        for name, optional in names
    )


def _formations(top: Section, kind: str, parts: set[str]) -> Iterator[Formation]:
    section, regular = top.section(kind), kind == "regular"
    for key in section:
        parent_part, part = _pair(section, key, key, ">")
        _known(section, key, parent_part, parts, "class")
        _known(section, key, part, parts | {ADVERB, PARTICLE}, "class")
        for affix in section.words(key):
            letters, _, chain = affix.partition("=")
            morphemes: tuple[str, ...] = ()
            if affix == "-":
                letters = ""
            elif affix.endswith("#"):
                letters, morphemes = _letters(section, key, affix[:-1]), (affix,)
            else:
                _letters(section, key, letters)
                morphemes = tuple(f"#{each}" for each in _chain(section, key, chain or letters))
            yield Formation(parent_part, part, letters, morphemes, regular)


def _compounding(section: Section, parts: Collection[str]) -> Compounding:
    section.allow(_COMPOUND_KEYS)
    if section.values and "heads" not in section:
        raise section.mistake("heads", "this is missing; name the classes that end a compound")
    return Compounding(
        heads=_names(section, "heads", parts, "class"),
        bare=_names(section, "bare", parts, "class"),
        links=tuple(_linker(link, parts) for link in section.listed_sections("links")),
        not_parts=frozenset(section.words("not_parts")),
    )


def _linker(section: Section, parts: Collection[str]) -> Linker:
    section.allow(Linker._fields)
    add, drop = (section.get(key, str) for key in ("add", "drop"))
    if "form" in section and (add or drop):
        raise section.mistake("form", "a form takes no add or drop; make two links")
    return Linker(
        _known(section, "part", section.get("part", str) or "", parts, "class"),
        _letters(section, "add", add) if add else "",
        _letters(section, "drop", drop) if drop else "",
        tuple(_affixes(section, "after")) or ("",),
        _marked_suffixes(section, "form"),
    )


def _names(section: Section, key: str, known: Collection[str], kind: str) -> tuple[str, ...]:
    return tuple(_known(section, key, name, known, kind) for name in section.words(key))


def _known(section: Section, key: str, name: str, known: Collection[str], kind: str) -> str:
    if name not in known:
        raise section.mistake(key, f"there is no {kind} {name!r}; {choices(name, known)}")
    return name


def _letters(section: Section, key: str, text: str) -> str:
    if not LETTERS.fullmatch(text):
        raise section.mistake(key, f'{text!r} has a stray mark; give letters, as in "ssa sta"')
    if text != text.lower():
        raise section.mistake(key, f"{text!r} has a capital; write it in lower case")
    return text


def _affixes(section: Section, key: str) -> list[str]:
    return [_letters(section, key, word) for word in section.words(key)]


def _marked_suffixes(section: Section, key: str) -> tuple[str, ...]:
    return tuple(f"#{_letters(section, key, w.removeprefix('#'))}" for w in section.words(key))


def _chain(section: Section, key: str, text: str) -> tuple[str, ...]:
    return tuple(_letters(section, key, affix) for affix in text.split("+"))


def _pairs(section: Section, key: str) -> dict[str, str]:
    """Not in NFC again, so that an escape can give a letter that NFC takes apart."""
    listed = " ".join(section.texts(key)).split()
    return dict(_pair(section, key, each, "=") for each in listed)


def _pair(section: Section, key: str, text: str, joint: str) -> tuple[str, str]:
    first, _, second = text.partition(joint)
    if not first or not second:
        raise section.mistake(key, f"{text!r} is no pair; write first{joint}second, without spaces")
    return first, _letters(section, key, second) if joint == "=" else second


def _rewrites(section: Section, key: str, rules: list[str]) -> tuple[Rewrite, ...]:
    rewrites = []
    for rule in rules:
        pattern, _, replacement = rule.rpartition(">")
        if not pattern or "#" in replacement:
            raise section.mistake(key, f"{rule} is no rule; write regex>letters, without spaces")
        with _checking_regex(section, key, rule):
            rewrites.append(Rewrite(re.compile(pattern), replacement))
            rewrites[-1]("")
    return tuple(rewrites)


def _regex(section: Section, key: str, pattern: str) -> re.Pattern[str]:
    with _checking_regex(section, key, pattern):
        return re.compile(pattern)


@contextmanager
def _checking_regex(section: Section, key: str, text: str) -> Iterator[None]:
    if "\b" in text or "\1" in text:
        raise section.mistake(key, f"{text!r} has lost a backslash; put it in 'single quotes'")
    try:
        with warnings.catch_warnings(action="error"):  # such as for [[:alpha:]], which is misread
            yield
    except (re.error, IndexError, OverflowError, Warning) as error:
        raise section.mistake(key, f"{text} is no valid regex ({error}); mend it") from None
