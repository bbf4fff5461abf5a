"""Rules that rewrite a word's start or its end. The one with the longest context wins.

If the context `s` cuts the `s` and the context `ss` cuts nothing, `cats` is `cat` but `glass`
stays. The result is rewritten in turn, so a rule for each suffix serves for any chain of them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.core.morphemes import MAX_WORD_BYTES
from morphpiece.io.arrays import Arrays, Numbers, Ragged, numbers, require_below
from morphpiece.io.forks import cached_property

EDGE = " "
"""In a context, the word's other edge."""
MAX_ROUNDS = 6


@dataclass(frozen=True)
class Rules:
    at_end: bool
    contexts: Ragged
    edits: Numbers
    edit_texts: Ragged
    """Two rows an edit: what is cut, and what is added."""

    @classmethod
    def of(cls, at_end: bool, edits: Mapping[str, Edit]) -> "Rules":
        contexts = sorted(edits, key=lambda context: context[::-1] if at_end else context)
        known: dict[Edit, int] = {}
        rows = numbers(known.setdefault(edits[context], len(known)) for context in contexts)
        texts = Ragged.of_texts(text for edit in known for text in edit)
        return cls(at_end, Ragged.of_texts(contexts), rows, texts)

    @classmethod
    def from_arrays(cls, arrays: Arrays, at_end: bool) -> "Rules":
        name = "ends" if at_end else "starts"
        return cls(
            at_end,
            Ragged.from_arrays(arrays, f"{name}.contexts"),
            arrays[f"{name}.edits"],
            Ragged.from_arrays(arrays, f"{name}.edit_texts"),
        )

    def to_arrays(self) -> Arrays:
        name = "ends" if self.at_end else "starts"
        return {
            **self.contexts.to_arrays(f"{name}.contexts"),
            f"{name}.edits": self.edits,
            **self.edit_texts.to_arrays(f"{name}.edit_texts"),
        }

    def rewrite(self, word: str) -> str:
        for _ in range(MAX_ROUNDS):
            cut, add = edit = self._edit_for(word)
            new = word[: len(word) - len(cut)] + add if self.at_end else add + word[len(cut) :]
            if edit == NO_EDIT or not 0 < len(new.encode()) < MAX_WORD_BYTES:
                break
            word = new
        return word

    def _edit_for(self, word: str) -> Edit:
        for length in range(len(word) + 1, 0, -1):
            context = (EDGE + word)[-length:] if self.at_end else (word + EDGE)[:length]
            if context in self._by_context:
                return self._by_context[context]
        return NO_EDIT

    @cached_property
    def _by_context(self) -> dict[str, Edit]:
        texts = self.edit_texts.texts
        edits = [Edit(*texts[at : at + 2]) for at in range(0, len(texts), 2)]
        return dict(zip(self.contexts.texts, map(edits.__getitem__, self.edits), strict=True))

    def check(self) -> None:
        self.contexts.check_texts("contexts")
        self.edit_texts.check_texts("edits")
        require_below(self.edits, len(self.edit_texts) // 2, len(self.contexts), "edits")


NO_STARTS, NO_ENDS = Rules.of(False, {}), Rules.of(True, {})
