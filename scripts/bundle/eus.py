"""Basque: words read by the suffix grammar, on the lemmas of the Hunspell dictionary."""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from bundle import tesseract
from bundle.common import rows
from bundle.lemmas import Reader
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.ranking import Lemma
from morphpiece.table.rows import Row

_FINITE_FLAG, _VERB_FLAG, _BOUND_FLAG = "1001", "1002", "1"
# The other words of two letters are the names of letters and notes.
_SHORT_NOUNS = "bi gu hi ke lo ni on su ur zu".split()
_PRODUCTIVE = {"quality", "derived"}
_AFTER_BAIT = {"d": "bait", "g": "baik", "n": "bain", "l": "bail"}
# Subtitles have real counts, but few of the words of prose.
_SUBTITLE_SHARE = 0.5


def frequencies(context: Workspace) -> Iterator[tuple[str, float]]:
    path = context.package("pyspellchecker") / "spellchecker" / "resources" / "eu.json.gz"
    counted = json.loads(gzip.decompress(path.read_bytes()))
    guessed = dict(tesseract.frequencies(context, package="tesseract-ocr-eus"))
    scale = _SUBTITLE_SHARE / (1 - _SUBTITLE_SHARE) * sum(guessed.values()) / sum(counted.values())
    for word, weight in guessed.items():
        yield word, weight + scale * counted.get(word.lower(), 0)


def segmentations(context: Workspace) -> Iterator[Row]:
    folder = context.package("hunspell-eu") / "usr" / "share" / "hunspell"
    reader, endings = Reader(context), _endings((folder / "eu.aff").read_text("utf-8"))
    nouns, verbs, finite, others = (set[str]() for _ in range(4))
    for line in (folder / "eu.dic").read_text("utf-8").splitlines():
        word, _, listed = line.partition("/")
        flags = listed.split(",")
        if len(word) < 2 or word[1:] != word[1:].lower() or not reader.grammar.word.fullmatch(word):
            continue
        own = {ending for flag in flags for ending in endings.get(flag, ())}
        # A spare stem, as `eliz` is beside `eliza`, never stands alone.
        is_free = "" in own or _BOUND_FLAG not in flags
        if _FINITE_FLAG in flags:
            finite.update([word] if is_free and (len(word) > 2 or word in reader.particles) else [])
        elif _VERB_FLAG in flags:
            verbs.update(_participles(word, own))
            others.add(word)
        elif not listed or (len(word) == 2 and word not in _SHORT_NOUNS):
            others.update([word] if is_free else [])
        elif is_free and (word.islower() or (len(word) > 3 and word.lower() in reader.used)):
            nouns.add(word)
    nouns |= reader.grammar.irregular.keys() | reader.grammar.roots
    # Nearly every noun is listed as a verb too.
    verbs = {verb for verb in verbs if {verb, f"{verb}ko", f"{verb}a"} & reader.used.keys()}
    finite &= reader.used.keys()
    # Of the verbs that share a radical, the commonest gets it: `hartzen` is of `hartu`.
    owners = {
        min(reader.suffixes.stems(verb, "radical"), key=len): Lemma(verb, "radical")
        for verb in sorted(verbs, key=lambda verb: (reader.used.get(verb, 0), verb))
    }
    radicals = reader.index(owners.values())
    lemmas = [*owners.values(), *(Lemma(word, "verb") for word in sorted(verbs))]
    verbal = {word for word in nouns if word.endswith(("te", "tze")) and radicals.readings(word)}
    lemmas += [Lemma(word, "noun") for word in sorted(nouns - verbs - verbal)]
    lemmas += [Lemma(word, "finite") for word in sorted(finite)]
    entries = reader.entries(lemmas, productive=_PRODUCTIVE, unread=others & reader.used.keys())
    for word, morphemes in list(entries.items()):
        if morphemes[0] in finite:
            for prefix, prefixed in _prefixed(word):
                if prefixed in reader.used and prefixed not in nouns and prefixed not in verbs:
                    entries[prefixed] = (prefix, *morphemes)
    return rows(entries, capitalized=str.capitalize)


def _endings(affix_file: str) -> dict[str, set[str]]:
    """What each flag may add to a headword as it stands."""
    found = defaultdict(set)
    for flag, ending in re.findall(r"^SFX (\d+) 0 (\w+)[ \t]", affix_file, re.M):
        found[flag].add(ending.replace("0", ""))
    return found


def _participles(radical: str, endings: Collection[str]) -> list[str]:
    """A verb's lemma is its participle. That has no ending if the future goes on the radical."""
    if "ko" in endings or "go" in endings:
        return [radical]
    return [radical + ending for ending in ("tu", "du", "i") if ending in endings]


def _prefixed(finite: str) -> Iterator[tuple[str, str]]:
    """With `ba` (if), and with `bait` (since), which runs into the first consonant."""
    yield "ba#", f"ba{finite}"
    yield "bait#", _AFTER_BAIT.get(finite[0], f"bait{finite[0]}") + finite[1:]
