"""Urdu: its few endings, on the lemmas that a list of words shows by having their forms."""

from collections.abc import Iterator

from bundle.common import rows
from bundle.lemmas import Reader
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.ranking import Candidate, Lemma, Readings
from morphpiece.table.rows import Row

_INFINITIVES, _HABITUALS = ("نا", "نے"), ("تا", "تے", "تی")
# These two change their vowel before an ending.
_VERBS = {"دی": "دے", "لی": "لے"}
_PLURALS = ("وں", "ؤں", "یاں", "یں")
_SHORTEST_NOUN = 2


def segmentations(context: Workspace) -> Iterator[Row]:
    reader = Reader(context)
    words = [word for word in sorted(reader.used) if len(word) >= _SHORTEST_NOUN]
    stems = {word[:-2] for word in words if word.endswith(_INFINITIVES) and len(word) > 2}
    verbs = [
        Lemma(_VERBS.get(stem, stem), "verb")
        for stem in sorted(stems)
        if (len(stem) > 1 or stem == "آ")
        and sum(stem + ending in reader.used for ending in _HABITUALS + _INFINITIVES) > 2
    ]
    conjugated = reader.index(verbs)
    nouns = [
        Lemma(word, "noun")
        for word in words
        if word not in reader.particles
        and not word.endswith(_PLURALS)
        and (f"{word}وں" in reader.used or not conjugated.readings(word))
    ]
    marked = [
        Lemma(word, "marked")
        for word, _, _ in nouns
        if len(word) > 2 and word.endswith(("ا", "ہ")) and f"{word[:-1]}ے" in reader.used
        # Of عملا and عملہ, the commoner has the form عملے.
        if all(reader.used.get(word[:-1] + end, 0) <= reader.used[word] for end in "اہ")
    ]
    obliques = {f"{lemma.word[:-1]}ے" for lemma in marked}
    lemmas = [*verbs, *marked, *(noun for noun in nouns if noun.word not in obliques)]
    # The frequencies are few, so a verb gets the regular forms that they lack.
    regular: Readings = {
        stem + ending: []
        for stem, _, _ in verbs
        for ending in (*_INFINITIVES, *_HABITUALS, "نی", "تیں")
    }

    def allows(word: str, reading: Candidate) -> bool:
        """سالوں is of سال, and not of the rarer سالہ."""
        is_oblique = reading.morphemes[-1] == "#وں" and not word.startswith(reading.lemma)
        shares = [reader.used.get(each, 0) for each in (word[:-2], reading.lemma)]
        return not is_oblique or shares[0] <= shares[1]

    entries = reader.entries(
        lemmas, productive={"plural"}, unread=words, given=regular, allows=allows
    )
    return rows(entries, capitalized=str)
