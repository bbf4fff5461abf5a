"""Kazakh: words read by the suffix grammar, on the stems of the Hunspell dictionary."""

import re
from collections.abc import Collection, Iterator

from bundle.common import rows
from bundle.lemmas import Reader
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.ranking import Candidate, Lemma
from morphpiece.table.rows import Row

_DEVOICED = {"б": "п", "ғ": "қ", "г": "к"}
_PARTICIPLES, _PASTS = ("ған", "ген", "қан", "кен"), ("ды", "ді", "ты", "ті")
# The dictionary has many inflected headwords. A noun seldom has these suffixes by chance.
_VERBAL = {"participle", "infinitive", "past", "converb", "third_person", "later_converb"}
# A word that takes some of these is a stem, since no case or possessive suffix does.
_OF_A_STEM = "лар лер дар дер тар тер ға ге қа ке сы сі".split()
# These start with a linking vowel after a consonant.
_LINKED = {"converb", "infinitive", "voice"}
# Other pairs of letters are syllables that the lists have by mistake.
_STEM = re.compile("...+|[аәеоөұүыі].|.[уи]|[джн]е")
_PRODUCTIVE = {"voice", "derived"}


def segmentations(context: Workspace) -> Iterator[Row]:
    path = context.package("hunspell-kk") / "usr" / "share" / "hunspell" / "kk_KZ.dic"
    reader = Reader(context)
    # Some of its words are typed with a Latin i.
    listed = re.findall(r"^[^\W\d_]{2,}(?=/|$)", path.read_text("utf-8").replace("i", "і"), re.M)
    words = {word for word in listed if reader.grammar.word.fullmatch(word)}
    words = {word for word in words if word.islower() or word.istitle()}
    attested = {*words, *reader.used}
    words = set(filter(_STEM.fullmatch, words))
    verbs = set(filter(_STEM.fullmatch, _verb_stems(words, attested)))
    lemmas = [Lemma(stem, "verb") for stem in sorted(verbs)]
    lemmas += [Lemma(word, "noun") for word in sorted(words)]
    index = reader.index(lemmas)

    def is_form(word: str) -> bool:
        is_stem = any(word + suffix in attested for suffix in _OF_A_STEM)
        return any(
            ("plural" in each.labels and len(each.lemma) > 2)
            or {"participle", "infinitive"}.intersection(each.labels)
            or (not is_stem and (len(each.lemma) > 2 or _VERBAL.intersection(each.labels)))
            for each in index.readings(word)
            if not _PRODUCTIVE.issuperset(each.labels) and each.lemma.islower()
        )

    def allows(word: str, reading: Candidate) -> bool:
        """`ашып` is of `аш` and not of `ашы`, and the noun `жұмыс` is no verb in some voice."""
        if reading.word_class != "verb":
            return True
        is_longer_twin = reading.lemma.endswith(("ы", "і")) and reading.lemma[:-1] in verbs
        if is_longer_twin and _LINKED.intersection(reading.labels[:1]):
            return False
        return word in verbs or set(reading.labels) != {"voice"}

    lemmas = [each for each in lemmas if each.word_class == "verb" or not is_form(each.word)]
    entries = reader.entries(lemmas, productive=_PRODUCTIVE, allows=allows)
    return rows(entries, capitalized=str.capitalize)


def _verb_stems(listed: Collection[str], attested: Collection[str]) -> Iterator[str]:
    """The infinitive hides a stem's end, as `оқу` does that of `оқы`. Other forms show it."""
    for word in attested:
        if len(word) > 2 and word.endswith(("у", "ю")) and word.islower():
            cut = word[:-1]
            devoiced = cut[:-1] + _DEVOICED.get(cut[-1], cut[-1])
            stems = {cut, devoiced, f"{cut}ы", f"{cut}і"}
            for stem in stems if word.endswith("у") else (cut, f"{cut}й"):
                participle, past, conditional = (
                    any(stem + ending in attested for ending in endings)
                    for endings in (_PARTICIPLES, _PASTS, ("са", "се"))
                )
                is_listed = word in listed or stem in listed
                if participle and past + conditional + is_listed >= 2:
                    yield stem
