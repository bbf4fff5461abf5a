"""From a word in any spelling to its stem. This is what a `.terms` file holds."""

import re
from dataclasses import dataclass

from morphpiece.io import container
from morphpiece.io.container import Contents
from morphpiece.io.files import StrPath
from morphpiece.io.forks import cached_property
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter, is_letters
from morphpiece.spelling.rules import Rules

SUFFIX = ".terms"
_SHORTEST_HOST = 2
_COUNTER = re.compile(r"(?<=[0-9])[가-힣]+\Z").search  # it takes particles, as in `2018년에`


@dataclass(frozen=True)
class Stemmer:
    folding: Folding
    starts: Rules
    ends: Rules
    elisions: frozenset[str]
    """What is dropped before an apostrophe, as French `l'` is."""
    suffix_marks: str
    """What sets off an ending that is dropped, as in `Ankara'dan`."""
    contractions: dict[str, str]
    """Words with an apostrophe that stand for another, as `won't` does."""
    common: frozenset[str]
    """The stems that say too little about a text to get further terms."""
    start_letters: int
    """How many of a stem's first letters are a term too."""
    bare_typing: bool
    """Whether that term has no accents."""
    tokenizer: str
    """The fingerprint of the tokenizer that it was learned with."""

    @classmethod
    def unpack(cls, data: bytes, name: StrPath) -> "Stemmer":
        with container.unpacking(data, "stemmer", name) as (settings, arrays):
            stemmer = cls(
                Folding(str(settings["letters"]), dict(settings["same"])),
                Rules.from_arrays(arrays, at_end=False),
                Rules.from_arrays(arrays, at_end=True),
                frozenset(settings["elisions"]),
                str(settings["suffix_marks"]),
                dict(settings["contractions"]),
                frozenset(settings["common"]),
                int(settings["start_letters"]),
                bool(settings["bare_typing"]),
                str(settings["tokenizer"]),
            )
            stemmer.stems(["A"])  # an engine checks the arrays as it starts
        return stemmer

    def pack(self) -> bytes:
        settings = {
            "letters": self.folding.letters,
            "same": dict(self.folding.same),
            "elisions": sorted(self.elisions),
            "suffix_marks": self.suffix_marks,
            "contractions": self.contractions,
            "common": sorted(self.common),
            "start_letters": self.start_letters,
            "bare_typing": self.bare_typing,
            "tokenizer": self.tokenizer,
        }
        arrays = self.starts.to_arrays() | self.ends.to_arrays()
        return container.pack("stemmer", Contents(settings, arrays))

    @cached_property
    def stems(self) -> Rewriter:
        return Rewriter(self.folding, self.starts, self.ends, self._of_mixed)

    def _of_mixed(self, folded: str) -> str:
        """Of a word that has more than letters: `l'homme`, `1990'da`, `e-mails`, `b2b`."""
        word = folded.strip("'") or folded
        word = self.contractions.get(word, word)
        elided, mark, rest = word.partition("'")
        if mark and elided in self.elisions:
            word = rest
        if ending := self._ending.search(word):
            word = word[: ending.start()]
        if counter := _COUNTER(word):
            return word[: counter.start()] + self.stems.by_rules(counter[0])
        parts = word.split("-")
        if is_letters(parts[-1].replace("'", "")):
            is_repeated = len(set(parts)) == 1  # a plural, in Indonesian
            parts[0 if is_repeated else -1 :] = [self.stems.by_rules(parts[-1])]
        return "-".join(parts)

    @cached_property
    def _ending(self) -> re.Pattern[str]:
        marks = "|".join(map(re.escape, self.suffix_marks)) or "(?!)"
        # `O'Brien` has none. After a hyphen, only a number is sure to have an ending.
        host = rf"(?:(?<=[0-9])|(?<=.{{{_SHORTEST_HOST}}})(?!-))"
        return re.compile(rf"{host}(?:{marks})[^\x00-`{{-\x7f]+\Z")
