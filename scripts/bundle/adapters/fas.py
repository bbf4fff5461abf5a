"""Persian: the words and the verbs' stems that Hazm lists, with their forms that are in use."""

from collections.abc import Iterator
from itertools import product

from bundle.choices import frequent
from bundle.packages import package_folder
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.reading import read_grammar
from morphpiece.table.grammar.suffix_grammar import SuffixGrammar
from morphpiece.table.rows import Inflection

_JOIN = "\N{ZERO WIDTH NON-JOINER}"
_CONTINUOUS = (f"می{_JOIN}", f"نمی{_JOIN}", "می", "نمی")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECTS = tuple(f"ه{_JOIN}{person}" for person in ("ام", "ای", "ایم", "اید", "اند", "است"))
_PLURALS = ("ها", "های", "هایی", "ان", "انی", "یان", "ات", "اتی", "ین")
_NOUN_ENDINGS = (*_PLURALS, "ی", "ای", "یی", "تر", "تری", "ترین", "ش", "اش", "شان", "هایش", "ند")
_COPULAS = ("است", "هست", "نیست")
# With other endings and no prefix, a listed word is likelier to be itself: مردم is "people".
_SURE_ENDINGS = ("", "ه", "ن", "د", "ند")


def hazm(context: Workspace) -> Iterator[Inflection]:
    folder, used = package_folder(context, "hazm") / "hazm" / "data", frequent(context)
    rows = (line.split("\t") for line in (folder / "words.dat").read_text("utf-8").splitlines())
    tags = {word: set(listed.split(",")) - {"0"} for word, _, listed in rows}
    verbs = set()
    for word in (copula + person for copula in _COPULAS[1:] for person in ("", *_PERSONS)):
        verbs.add(word)
        yield Inflection("هست", word, "V", (), "", 0)
    for line in (folder / "verbs.dat").read_text("utf-8").splitlines():
        past, _, present = line.partition("#")
        for word, is_sure in (
            _verb_forms(past, present)
            if past in used and present and present not in _COPULAS
            else ()
        ):
            if word in used and (is_sure or not tags.get(word)):
                verbs.add(word)
                yield Inflection(past, word, "V", (), "", 0)
    plurals = {word for word in tags if "PL" in tags[word] or word.endswith(_PLURALS[:3])}
    lemmas = [word for word in tags if word not in verbs and word not in plurals]
    grammar = SuffixGrammar(read_grammar(context.folder / "grammar.toml"))
    for lemma in (word for word in lemmas if tags[word] or word in used):
        yield Inflection(lemma, lemma, "N", (), "", 0)
        forms = [word for word in _noun_forms(lemma) if word in plurals or not tags.get(word)]
        forms += (
            [lemma + "ی"] if lemma.endswith(("ا", "و")) else []
        )  # it only links to the next word
        forms += [word for word in grammar.stems(lemma, "broken_plural") if word in plurals]
        for word in forms if len(lemma) > 1 and tags[lemma] else ():
            # The frequencies are few, and any noun in use has these plurals.
            is_likely = lemma in used and "N" in tags[lemma] and word.endswith(_PLURALS[:2])
            if (word in used or is_likely) and word not in verbs:
                yield Inflection(lemma, word, "N", (), "", 0)


def _noun_forms(lemma: str) -> Iterator[str]:
    yield from (lemma + joint + ending for joint in ("", _JOIN) for ending in _NOUN_ENDINGS)
    if lemma.endswith("ه"):
        yield from (lemma[:-1] + ending for ending in ("ات", "گان"))


def _verb_forms(past: str, present: str) -> Iterator[tuple[str, bool]]:
    endings = {past: ("", "ه", "ن", *_PERSONS, *_PERFECTS), present: ("د", *_PERSONS)}
    for stem, own in endings.items():
        glided = {"آ": "یا", "ا": "ی"}.get(stem[0], stem[0]) + stem[1:]
        for prefix, ending in product(("", "ب", "ن", *_CONTINUOUS), own):
            if not (prefix == "ب" and stem == past):
                word = prefix + (glided if prefix in ("ب", "ن") else stem) + ending
                yield word, prefix in _CONTINUOUS or (not prefix and ending in _SURE_ENDINGS)
