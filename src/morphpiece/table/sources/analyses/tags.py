"""Finding the lemmas in an analysis: `cat<n><pl>`, `cat+N+Pl` or `[WORD_ID=cat][UPOS=NOUN]`."""

import re
from typing import NamedTuple

_FUNCTION, _PRONOUN = "function word", "pronoun"
_TAGS_OF_CLASS = {
    "N": "n nn noun",
    "PROPN": "np prop propn nprop",
    "V": "v verb vblex vbser vbhaver vbmod vbsint vbdo vaux",
    "ADJ": "a adj",
    "ADV": "adv",
    _FUNCTION: "adp art cc cconj cnjadv cnjcoo cnjsub conj cs po post pr prep rel sconj",
    _PRONOUN: "det prn pron",
}
_CLASS_OF_TAG = {tag: name for name, tags in _TAGS_OF_CLASS.items() for tag in tags.split()}

_SILENT = re.compile(r"@(?:[PNRDCU]\.[^@]+|_EPSILON_SYMBOL_|0)@")
_WORD_ID = re.compile(r"\[WORD_ID=([^\]]*)\]")
_SQUARE_TAG = re.compile(r"\[(?:U?POS=|/)?([^\[\]]*)\]")
_PLUS_TAG = re.compile(r"\+([^+#]+)")
_PART = re.compile(r"([^<>+#]+)((?:<[^<>]*>)*)")
_TAG = re.compile(r"<\+?([^<>]*)>")


class TaggedLemma(NamedTuple):
    """A word, a part of a compound, or a clitic."""

    lemma: str
    tags: tuple[str, ...]

    @property
    def word_class(self) -> str:
        """As UniMorph names it, or empty if no tag is known to give it."""
        found = [name for tag in self.tags if (name := _CLASS_OF_TAG.get(tag.lower()))]
        return "PROPN" if "PROPN" in found else next(iter(found), "")

    @property
    def is_function_word(self) -> bool:
        return self.word_class in (_FUNCTION, _PRONOUN)

    @property
    def is_pronoun(self) -> bool:
        return self.word_class == _PRONOUN

    @property
    def is_content_word(self) -> bool:
        """A part with no tags stands before a compound's `#`."""
        return self.word_class not in ("", _FUNCTION, _PRONOUN) or not self.tags


def parts_of(analysis: str) -> list[TaggedLemma]:
    text = _SQUARE_TAG.sub(r"<\1>", _WORD_ID.sub(r"\1", _SILENT.sub("", analysis)))
    if "<" not in text:
        text = _PLUS_TAG.sub(r"<\1>", text)
    text = re.sub(r"^(?:<[^<>]*>)+", "", text)
    return [TaggedLemma(lemma, tuple(_TAG.findall(tags))) for lemma, tags in _PART.findall(text)]


def has_tags(analysis: str) -> bool:
    """Or else what follows a `+` may be a suffix, as in `cat+s` and `ev+DA`."""
    parts = parts_of(analysis)
    if "<" in analysis or "[WORD_ID=" in analysis:
        return any(part.tags for part in parts)
    return any(part.word_class and not "".join(part.tags).islower() for part in parts)
