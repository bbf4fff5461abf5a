"""Persian: words read by the grammar, on the words and the verbs' stems that Hazm lists."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product

from bundle.common import rows
from bundle.lemmas import Reader
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.entry import Morphemes
from morphpiece.table.grammar.ranking import Candidate, Lemma
from morphpiece.table.rows import Row, Segmentation

Tags = Mapping[str, Collection[str]]
"""The parts of speech of each word that has any. Many of these words are inflected."""

_JOIN = "\N{ZERO WIDTH NON-JOINER}"
_UNJOINING = tuple("اآدذرزژو")
_CONTINUOUS = (f"می{_JOIN}", f"نمی{_JOIN}", "می", "نمی")
_PREVERBS = ("بر", "در", "باز", "فرا", "فرو", "وا")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECTS = tuple(_JOIN + person for person in ("ام", "ای", "ایم", "اید", "اند", "است"))
_COPULAS = {"هست": ("هست",), "نیست": ("ن#", "هست")}
# A rare verb is listed in these forms, from which the analyzer learns its stems.
_TELLING = {("#ند",), ("#د",), ("#ه",), ("#ن",), ()}
# With other affixes, a tagged word is likelier to be itself: مردم is "people".
_SURE = {((), ending) for ending in _TELLING} | {(("ن#",), ()), (("ن#",), ("#ه",))}

# How many times as frequent as its stem a word may be, by the slot of its first suffix.
_MOST_EXCESS = {"plural": 100, "learned_plural": 20, "degree": 10, "linker": 3}
_AFTER_VOWEL, _OTHERWISE = 20, 0.5
# A rarer word of two letters starts too many others by chance.
_COMMON = 1e-4
_FAR_COMMONER = 30
# Only Arabic participles and adjectives take these two plurals.
_SOUND_PLURAL = re.compile("(م[^ی]..+|.ا..)ین|....*یون")
# So frequent a word is listed with more than its plural, and with pronouns.
_FREQUENT, _VERY_FREQUENT = 3e-6, 3e-5
_PRONOUNS = ("م", "ت", "ش", "مان", "تان", "شان")
# An Arabic keyboard has other letters for ye and kaf.
_ARABIC_YE, _ARABIC_KAF = str.maketrans("ی", "ي"), str.maketrans("ک", "ك")


def segmentations(context: Workspace, *, plurals: str) -> Iterator[Row]:
    """`plurals` is a file of irregular plurals and their singulars."""
    folder, reader = context.package("hazm") / "hazm" / "data", Reader(context)
    words, verbs = ((folder / name).read_text("utf-8") for name in ("words.dat", "verbs.dat"))
    tags: defaultdict[str, set[str]] = defaultdict(set)
    for word, _, listed in (line.split("\t") for line in words.splitlines()):
        if listed != "0" and _is_word(word, reader):
            tags[word] |= set(listed.split(","))
    known = {*tags, *(word for word in reader.used if _is_word(word, reader))}
    headwords = {line.partition("\t")[0] for line in words.splitlines()}
    # Some lines have a form in place of a stem, and so no infinitive.
    stems = [line for line in verbs.splitlines() if line.partition("#")[0] + "ن" in headwords]
    stems = [line for line in stems if " " not in line]
    entries = _conjugated(stems, tags, reader.used)
    _, *lines = (context.folder / plurals).read_text("utf-8").splitlines()
    entries |= {plural: (singular, "#ها") for plural, singular in map(str.split, lines)}
    entries |= {word: (word,) for word in (*reader.particles, *reader.grammar.roots)}
    entries = _declined(known, entries, tags, reader)
    yield from rows(entries, capitalized=str)
    yield from _in_arabic_letters(entries, context.frequencies.shares)


def _is_word(word: str, reader: Reader) -> bool:
    return len(word) > 1 and word == word.strip(_JOIN) and bool(reader.grammar.word.fullmatch(word))


def _declined(
    known: set[str], given: Mapping[str, Morphemes], tags: Tags, reader: Reader
) -> dict[str, Morphemes]:
    """Short words go first, since a longer one is built on what its stem was found to be."""
    index = reader.index(Lemma(word, "noun") for word in known - reader.particles)
    likely = {
        form
        for word in reader.used.keys() & known - reader.particles
        for form in _likely_forms(word, tags.get(word, ()), reader.used[word])
    }
    entries = dict(given)
    # A finite verb, or a noun with its last suffix, takes no other.
    closed = {word for word, split in given.items() if split[-1] not in (word, "#ه", "#ن", "#ها")}
    for word in sorted((known | likely) - given.keys(), key=lambda word: (len(word), word)):
        readings = [
            each
            for each in index.readings(word)
            if each.labels and each.lemma not in closed and _is_form(word, each, tags, reader.used)
        ]
        if readings:
            best = max(readings, key=lambda each: (_weight(each, reader.used), each))
            entries[word] = entries.get(best.lemma, (best.lemma,)) + best.morphemes[1:]
            if {"plural", "pronoun", "copula"}.intersection(best.labels):
                closed.add(word)
        elif word in known:
            entries[word] = (word,)
    return entries


def _likely_forms(word: str, tags: Collection[str], share: float) -> Iterator[str]:
    """The frequencies are few, so a word that they have gets forms that they lack."""
    apart = word if word.endswith(_UNJOINING) else word + _JOIN
    is_frequent, has_vowel = share >= _FREQUENT, word.endswith(("ا", "و", "ه"))
    if "AJ" in tags and is_frequent:
        yield from (f"{apart}تر", f"{apart}ترین")
    if "N" not in tags or "PL" in tags:
        return
    yield from (f"{apart}ها", f"{apart}های")
    if word.endswith("ه"):
        yield from (f"{apart}ای", f"{word}\u0654")
        yield from (f"{apart}ا{each}" for each in _PRONOUNS[:3] if is_frequent)
    elif is_frequent:
        yield from (f"{word}ها", f"{word}های", f"{word}ی" + "ی" * has_vowel)
    if share >= _VERY_FREQUENT:
        yield f"{apart}هایی"
        yield from (word + each for each in _PRONOUNS if not (has_vowel or word.endswith("ی")))


def _is_form(word: str, reading: Candidate, tags: Tags, used: Mapping[str, float]) -> bool:
    stem, slot, suffix = reading.lemma, reading.labels[0], reading.morphemes[1]
    excess = _MOST_EXCESS.get(slot, _OTHERWISE)
    if slot == "linker" and stem.endswith(("ا", "و", "ه")):
        excess = _AFTER_VOWEL
    if len(stem) == 2 and slot != "plural" and used.get(stem, 0) < _COMMON:
        return False
    if suffix in ("#ین", "#ون") and not _SOUND_PLURAL.match(word):
        return False
    if _JOIN in suffix:
        return True
    if word in tags and slot != "plural":
        is_sure = slot in _MOST_EXCESS and stem in tags and reading.labels[-1] in _MOST_EXCESS
        if not is_sure or (len(stem) == 2 and word not in used):
            return False
    return used.get(word, 0) <= excess * used.get(stem, 0)


def _weight(reading: Candidate, used: Mapping[str, float]) -> float:
    """A letter that belongs to the stem speaks for it as much as thirty times the frequency."""
    return (used.get(reading.lemma, 0) + 1e-8) * 30.0 ** len(reading.lemma)


def _conjugated(
    lines: Iterable[str], tags: Tags, used: Mapping[str, float]
) -> dict[str, Morphemes]:
    """A verb is listed as its past stem, which is its lemma, and its present stem."""

    def commonness(verb: tuple[str, str]) -> tuple[float, tuple[str, str]]:
        return used.get(f"{verb[0]}ه", 0), verb

    verbs = {(past, now) for past, _, now in (line.partition("#") for line in lines)}
    verbs = {(past, now) for past, now in verbs if past and now not in ("", "است", *_COPULAS)}
    verbs |= {(past, now[:-1]) for past, now in verbs if now.endswith(("ای", "وی"))}
    # A past stem that is a commoner verb's third person gives way: کند is "does", and not "dug".
    third = {f"{now}د": used.get(f"{past}ه", 0) for past, now in sorted(verbs, key=commonness)}
    verbs = {verb for verb in verbs if third.get(verb[0], 0) <= _FAR_COMMONER * commonness(verb)[0]}
    entries: dict[str, Morphemes] = {}
    # Of two verbs that share a form, the commoner comes last and gets it.
    for past, present in sorted(verbs, key=commonness):
        preverb = _preverb(past, present, verbs)
        root, now = past.removeprefix(preverb), present.removeprefix(preverb)
        is_common = f"{past}ه" in used and (past in used or f"{past}ن" in used)
        most_for_a_noun = _FAR_COMMONER * used.get(f"{past}ن", 0) if "N" in tags.get(now, ()) else 1
        for form, prefixes, suffixes in _verb_forms(root, now):
            is_telling = prefixes in ((), (f"می{_JOIN}#",)) and suffixes in _TELLING
            word = preverb + form
            # کاری is "a work" far oftener than "you sow".
            if form == now + "".join(suffixes)[1:] and used.get(now, 0) > most_for_a_noun:
                continue
            if word in tags and _JOIN not in word:
                is_wanted = is_common and (prefixes, suffixes) in _SURE
            elif is_common:
                is_wanted = word in used or is_telling or len(word) > 4
            else:
                is_marked = prefixes not in (("ب#",), ("ن#",)) or len(word) > 6
                is_wanted = len(word) > 4 and (is_telling or (word in used and is_marked))
            if is_wanted:
                entries[word] = (*([f"{preverb}#"] if preverb else []), *prefixes, root, *suffixes)
    for (stem, morphemes), person in product(_COPULAS.items(), ("", *_PERSONS)):
        entries[stem + person] = (*morphemes, f"#{person}") if person else morphemes
    # A past stem is no form of another verb.
    stems = {stem for split in entries.values() for stem in split if "#" not in stem}
    return entries | {stem: (stem,) for stem in stems}


def _preverb(past: str, present: str, verbs: Collection[tuple[str, str]]) -> str:
    for preverb in _PREVERBS:
        rest = past.removeprefix(preverb), present.removeprefix(preverb)
        if rest[0] != past and rest in verbs:
            return preverb
    return ""


def _verb_forms(past: str, present: str) -> Iterator[tuple[str, Morphemes, Morphemes]]:
    """Each form with its prefixes and its suffixes."""
    endings = {
        past: [(), ("ن",), ("ه",), *zip(_PERSONS), *(("ه", each) for each in _PERFECTS)],
        present: [(), ("د",), *zip(_PERSONS)],
    }
    for stem, chains in endings.items():
        glided = {"آ": "یا", "ا": "ی"}.get(stem[0], stem[0]) + stem[1:]
        for prefix, chain in product(("", "ب", "ن", *_CONTINUOUS), chains):
            is_continuous = prefix in _CONTINUOUS
            if stem == past and (
                prefix == "ب" or (is_continuous and chain[:1] in (("ن",), ("ه",)))
            ):
                continue
            if stem == present and not chain and prefix not in ("ب", "ن"):
                continue
            prefixes, suffixes = (f"{prefix}#",) if prefix else (), tuple(f"#{s}" for s in chain)
            yield (
                prefix + (glided if prefix in ("ب", "ن") else stem) + "".join(chain),
                prefixes,
                suffixes,
            )


def _in_arabic_letters(entries: Mapping[str, Morphemes], used: Collection[str]) -> Iterator[Row]:
    """A word that is typed so has the morphemes of the Persian spelling."""
    for word in sorted(entries):
        with_ye = word.translate(_ARABIC_YE)
        typed = {with_ye, word.translate(_ARABIC_KAF), with_ye.translate(_ARABIC_KAF)} - {word}
        for spelling in sorted(filter(used.__contains__, typed)):
            yield Segmentation(spelling, entries[word], True, "", 0)
