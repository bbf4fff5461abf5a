"""Persian: the words and the verbs' stems that Hazm lists. The grammar finds the nouns' forms."""

from collections.abc import Iterator
from itertools import product

from bundle.choices import frequent
from bundle.packages import package_folder
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_JOIN = "\N{ZERO WIDTH NON-JOINER}"
_CONTINUOUS = (f"می{_JOIN}", f"نمی{_JOIN}", "می", "نمی")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECTS = tuple(f"ه{_JOIN}{person}" for person in ("ام", "ای", "ایم", "اید", "اند", "است"))
# With other endings and no prefix, a listed word is likelier to be itself: مردم is "people".
_SURE_ENDINGS = ("", "ه", "ن", "د", "ند")


def hazm(context: Workspace) -> Iterator[Inflection]:
    folder, used = package_folder(context, "hazm") / "hazm" / "data", frequent(context)
    rows = (line.split("\t") for line in (folder / "words.dat").read_text("utf-8").splitlines())
    tags = {word: set(listed.split(",")) - {"0"} for word, _, listed in rows}
    verbs = set()
    for line in (folder / "verbs.dat").read_text("utf-8").splitlines():
        past, _, present = line.partition("#")
        for word, is_sure in _verb_forms(past, present) if past in used and present else ():
            if word in used and (is_sure or not tags.get(word)):
                verbs.add(word)
                yield Inflection(past, word, "V", (), "", 0)
    for word, parts in tags.items():
        is_plural = "PL" in parts or word.endswith(("ها", "های", "هایی"))
        if word not in verbs and (parts or word in used) and not is_plural:
            yield Inflection(word, word, "N", (), "", 0)


def _verb_forms(past: str, present: str) -> Iterator[tuple[str, bool]]:
    endings = {past: ("", "ه", "ن", *_PERSONS, *_PERFECTS), present: ("د", *_PERSONS)}
    for stem, own in endings.items():
        glided = {"آ": "یا", "ا": "ی"}.get(stem[0], stem[0]) + stem[1:]
        for prefix, ending in product(("", "ب", "ن", *_CONTINUOUS), own):
            if not (prefix == "ب" and stem == past):
                word = prefix + (glided if prefix in ("ب", "ن") else stem) + ending
                yield word, prefix in _CONTINUOUS or (not prefix and ending in _SURE_ENDINGS)
