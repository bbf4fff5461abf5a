"""Persian: the words and the verbs' stems that Hazm lists, with their regular forms."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import product

from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.paradigms import SuffixGrammar
from morphpiece.table.rows import Inflection

Tags = Mapping[str, Collection[str]]
"""Each listed word's parts of speech, and `PL` for a plural. Most rare words have none."""

_JOIN = "\N{ZERO WIDTH NON-JOINER}"
_CONTINUOUS = (f"می{_JOIN}", f"نمی{_JOIN}", "می", "نمی")
_PERSONS = ("م", "ی", "یم", "ید", "ند")
_PERFECTS = tuple(f"ه{_JOIN}{person}" for person in ("ام", "ای", "ایم", "اید", "اند", "است"))
_COPULA, _COPULA_STEMS = "هست", ("هست", "نیست")
# With other endings and no prefix, a listed word is likelier to be itself: مردم is "people".
_SURE_ENDINGS = ("", "ه", "ن", "د", "ند")

_PLURALS = ("ها", "های", "هایی")
_LEARNED_PLURALS = ("ان", "انی", "یان", "ات", "اتی", "ین", "ون")
_OTHER_ENDINGS = ("ی", "ای", "یی", "تر", "تری", "ترین", "ش", "اش", "شان", "هایش", "ند")
# A shorter word and a learned plural spell another word by chance, as میدان does.
_SHORTEST_SINGULAR = 4
_COMMON = 2e-5
_HAMZA = "\N{ARABIC HAMZA ABOVE}"
_UNJOINING = tuple("اآدذرزژو")


def hazm(context: Workspace) -> Iterator[Inflection]:
    folder, used = context.package("hazm") / "hazm" / "data", context.frequent.shares
    words, verbs = ((folder / name).read_text("utf-8") for name in ("words.dat", "verbs.dat"))
    rows = (line.split("\t") for line in words.splitlines())
    tags = {word: set(listed.split(",")) - {"0"} for word, _, listed in rows}
    grammar = SuffixGrammar(context.grammar)
    conjugated = list(_verbs(verbs.splitlines(), tags, used))
    verb_forms = {word for _, word in conjugated}
    declined = [pair for pair in _nouns(grammar, tags, used) if pair[1] not in verb_forms]
    plurals = {word for lemma, word in declined if word != f"{lemma}ی" or lemma[-1] in "او"}
    declined = [(lemma, word) for lemma, word in declined if lemma not in plurals]
    forms = verb_forms | {word for _, word in declined}
    bare = (word for word in tags if (tags[word] or word in used) and word not in forms)
    yield from (Inflection(lemma, word, "V", (), "", 0) for lemma, word in conjugated)
    yield from (Inflection(lemma, word, "N", (), "", 0) for lemma, word in declined)
    yield from (Inflection(word, word, "N", (), "", 0) for word in bare)


def _verbs(lines: Iterable[str], tags: Tags, used: Collection[str]) -> Iterator[tuple[str, str]]:
    """A verb is listed as its past stem, which is its lemma, and its present stem."""
    yield from ((_COPULA, stem + person) for stem in _COPULA_STEMS for person in ("", *_PERSONS))
    for past, _, present in (line.partition("#") for line in lines):
        if past in used and present and present not in ("است", *_COPULA_STEMS):
            for word, is_sure in _verb_forms(past, present):
                # The frequencies are few, and no other word is spelled with a verb's joiner.
                if _JOIN in word or (word in used and (is_sure or not tags.get(word))):
                    yield past, word


def _verb_forms(past: str, present: str) -> Iterator[tuple[str, bool]]:
    endings = {past: ("", "ه", "ن", *_PERSONS, *_PERFECTS), present: ("د", *_PERSONS)}
    for stem, own in endings.items():
        glided = {"آ": "یا", "ا": "ی"}.get(stem[0], stem[0]) + stem[1:]
        for prefix, ending in product(("", "ب", "ن", *_CONTINUOUS), own):
            if not (prefix == "ب" and stem == past) and not (
                prefix and ending in ("ن", *_PERFECTS)
            ):
                word = prefix + (glided if prefix in ("ب", "ن") else stem) + ending
                yield word, prefix in _CONTINUOUS or (not prefix and ending in _SURE_ENDINGS)
        if stem == present:
            yield f"ب{glided}", False  # the imperative


def _nouns(
    grammar: SuffixGrammar, tags: Tags, used: Mapping[str, float]
) -> Iterator[tuple[str, str]]:
    def is_plural(word: str) -> bool:
        return "PL" in tags.get(word, ())

    for lemma in tags:
        if len(lemma) < 2 or lemma in _COPULA_STEMS or not (tags[lemma] or lemma in used):
            continue
        plurals, others = _with(lemma, _PLURALS), _with(lemma, _OTHER_ENDINGS)
        learned = _with(lemma, _LEARNED_PLURALS)
        if lemma.endswith("ه"):
            learned += [lemma[:-1] + ending for ending in ("ات", "گان")]
            others += [lemma + _HAMZA, f"{lemma}{_JOIN}ات", f"{lemma}{_JOIN}ام"]
        is_long = len(lemma) >= _SHORTEST_SINGULAR
        forms = [word for word in plurals + learned if is_long or is_plural(word)]
        forms += [word for word in plurals + learned + others if not tags.get(word)]
        forms += filter(is_plural, grammar.stems(lemma, "broken_plural"))
        if lemma.endswith(("ا", "و")):
            forms.append(f"{lemma}ی")  # it only links to the next word
        # The frequencies are few, so a word that they have gets forms that they lack.
        likely = plurals if lemma in used and not is_plural(lemma) else []
        likely += others if likely and used[lemma] >= _COMMON else []
        for word in dict.fromkeys(forms):
            if word != lemma and (word in used or word in likely):
                yield lemma, word


def _with(lemma: str, endings: Iterable[str]) -> list[str]:
    joints = ("",) if lemma.endswith(_UNJOINING) else ("", _JOIN)
    return [lemma + joint + ending for ending in endings for joint in joints]
