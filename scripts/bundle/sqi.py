"""Albanian: the forms that uniparser-albanian's paradigms make, cut by the suffix grammar."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from itertools import chain

from bundle.common import rows
from bundle.lemmas import Reader
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.ranking import Candidate, Lemma
from morphpiece.table.rows import Row

_LEXEME = re.compile(r"^ lex: (\S+)\n stem: (\S+)\n gramm: (\S+)\n((?: paradigm: .*\n)+)", re.M)
_PARADIGM = re.compile(r"paradigm: (\S+)")
# The numbers of the stems that take it, and its letters, which another paradigm may continue.
_ENDING = re.compile(r"(?:<([\d,]+)>)?\.(\w*)(?:<\.>)?")
_CLASSES = {"NOUN": "noun", "A": "adjective", "V": "verb"}
_SUFFIX_IN_STEM = re.compile(r"(a|e|ë|ra|ëra|ër|ëz|ua|u|ye|y)$")


def segmentations(context: Workspace) -> Iterator[Row]:
    folder = context.package("uniparser-albanian") / "uniparser_albanian" / "data_strict"
    reader, paradigms = (
        Reader(context),
        _Paradigms((folder / "paradigms.txt").read_text("utf-8-sig")),
    )
    lemmas, owners, uninflected = set(), defaultdict(set), set()
    for lemma, written, tags, names in _LEXEME.findall((folder / "lexemes.txt").read_text("utf-8")):
        part, *others = tags.split(",")
        is_plain = (lemma.islower() or lemma.istitle()) and reader.grammar.word.fullmatch(lemma)
        if not (is_plain and len(lemma) > 1 and {"nonst", "abbr"}.isdisjoint(others)):
            continue
        stems = [re.findall(r"\w+(?=\.(?:/|$))", each) for each in written.split("|")]
        forms = paradigms.forms(stems, _PARADIGM.findall(names)) & reader.used.keys()
        if part not in _CLASSES:
            uninflected |= forms if lemma.islower() else set()
        elif forms or lemma.islower():
            spelled = {*chain(*stems), *reader.suffixes.stems(lemma, _CLASSES[part])}
            lemmas.add(Lemma(lemma, _CLASSES[part], _without_suffixes(spelled)))
            for form in {lemma.lower(), *forms}:
                owners[form].add((lemma, _CLASSES[part]))
    verbs = reader.index(lemma for lemma in lemmas if lemma.word_class == "verb")
    participles = {
        word
        for word, _, _ in lemmas
        if word.endswith(("ur", "uar", "yer"))
        and any("participle" in r.labels and r[:2] in owners[word] for r in verbs.readings(word))
    }

    def allows(word: str, reading: Candidate) -> bool:
        found = owners.get(word)
        return not found or reading[:2] in found or any(each in participles for each, _ in found)

    particles = sorted(uninflected - participles)
    entries = reader.entries(
        sorted(lemma for lemma in lemmas if lemma.word not in participles),
        unread=[word for word, found in owners.items() if any(each.islower() for each, _ in found)],
        given={word: [Candidate(word, PARTICLE, (), (word,))] for word in particles},
        allows=allows,
    )
    return rows(entries, capitalized=str.capitalize)


class _Paradigms:
    def __init__(self, text: str) -> None:
        blocks = (block.partition("\n") for block in text.split("-paradigm: ")[1:])
        self._bodies = {name.strip(): body for name, _, body in blocks}
        self._endings = cache(self._read)

    def forms(self, stems: list[list[str]], names: Collection[str]) -> set[str]:
        """`stems` has the spellings of each numbered stem. A lone stem takes every ending."""
        return {
            stem + ending
            for name in names
            for numbers, endings in self._endings(name).items()
            for at, spellings in enumerate(stems)
            if not numbers or len(stems) == 1 or str(at) in numbers.split(",")
            for stem in spellings
            for ending in endings
        }

    def _read(self, name: str) -> Mapping[str, set[str]]:
        """The standard endings, by the numbers of their stems."""
        found: defaultdict[str, set[str]] = defaultdict(set)
        for block in self._bodies.get(name, "").split(" -flex: ")[1:]:
            written, _, rest = block.partition("\n")
            if "nonst" in rest.partition("\n")[0]:
                continue
            following = [self._endings(each) for each in _PARADIGM.findall(rest)]
            tails = {tail for each in following for tails in each.values() for tail in tails}
            for match in filter(None, map(_ENDING.fullmatch, written.strip().split("//"))):
                found[match[1] or ""] |= {match[2] + tail for tail in tails or {""}}
        return found


def _without_suffixes(stems: Collection[str]) -> tuple[str, ...]:
    """Its stem `libra` is the stem `libr` and what we count as a suffix."""
    cut = {stem: _SUFFIX_IN_STEM.sub("", stem) for stem in stems if stem.islower()}
    return tuple(sorted(stem for stem in cut if cut[stem] == stem or cut[stem] not in stems))
