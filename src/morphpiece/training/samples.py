"""The encodings that a file stores, so that an engine that would read it wrongly is found out."""

from dataclasses import replace

from morphpiece.core.engine import start_engine
from morphpiece.core.model import Model

_WORDS = 6
_TEXTS = (
    "a.b x_y f(x1) [2nd] 'a' “b”\N{NO-BREAK SPACE}c\n\n    http://d.e/12345",
    "l'eau d’un Anna's e\N{COMBINING ACUTE ACCENT} किताबें a\N{ZERO WIDTH NON-JOINER}b 😀",
)


def with_samples(model: Model) -> Model:
    """The texts are fixed or come from the table, so that the file gives no corpus away."""
    listed = model.morphology.lookup.words.texts
    words = listed[:: len(listed) // _WORDS + 1]
    # A word that has lost its last letter is most often left to the analyzer or the fallback.
    texts = [*_TEXTS, *(f"{word} {word.capitalize()} {word[:-1]}" for word in words)]
    engine = start_engine(model)
    return replace(model, samples=tuple((text, engine.encode(text)) for text in texts))
