"""Text of any length, drawn from wordfreq's large lists, since the data has none that is long."""

from collections.abc import Iterator

import numpy as np

from morphpiece.table import workbench

_SHAPES = {"{}": 0.885, "{},": 0.07, "“{}": 0.008, "{}”": 0.008, "({})": 0.004, "{}:": 0.005}
_NAME_SHARE, _SENTENCE_WORDS, _DOCUMENT_BYTES = 0.04, 16, 4096
_DRAWN = 1 << 18


def sampled_documents(language: str, megabytes: int) -> list[str]:
    """Documents of 4 kB, with a sentence a line. The same arguments give the same text."""
    documents, lines, size, left = [], [], 0, megabytes * 10**6
    for sentence in _sentences(language):
        lines.append(sentence)
        if (size := size + len(sentence.encode()) + 1) >= _DOCUMENT_BYTES:
            documents.append("\n".join(lines))
            lines, size, left = [], 0, left - size
            if left <= 0:
                break
    return documents


def _sentences(language: str) -> Iterator[str]:
    counts = workbench.words(f"wordfreq:{language}", language=language)
    words, ends = list(counts), np.cumsum(list(counts.values()))
    shapes, shares = list(_SHAPES), np.array(list(_SHAPES.values()))
    chance = np.random.default_rng(0)
    sentence: list[str] = []
    while True:
        drawn = ends.searchsorted(chance.integers(ends[-1], size=_DRAWN), side="right")
        drawn_shapes = chance.choice(len(shapes), _DRAWN, p=shares / shares.sum())
        are_names, are_last = chance.random((2, _DRAWN)) < [[_NAME_SHARE], [1 / _SENTENCE_WORDS]]
        columns = (each.tolist() for each in (drawn, drawn_shapes, are_names, are_last))
        for at, shape, is_name, is_last in zip(*columns, strict=True):
            word = words[at].capitalize() if is_name or not sentence else words[at]
            sentence.append(f"{word}." if is_last else shapes[shape].format(word))
            if is_last:
                yield " ".join(sentence)
                sentence = []
