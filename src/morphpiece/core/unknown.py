"""Decoding a model's output, which may hold tokens that the tokenizer lacks, such as `<unk>`."""

from collections.abc import Iterable, Iterator

from morphpiece.core.engine import Engine
from morphpiece.core.vocabulary import Kind, Vocabulary


def runs_and_unknowns(
    vocabulary: Vocabulary, engine: Engine, tokens: Iterable[str]
) -> Iterator[list[int] | str]:
    """Runs of ids to decode, and text. An unknown token is spaced as a stem in its place is."""
    runs: list[list[int]] = [[]]
    unknowns = []
    for token in tokens:
        if (token_id := vocabulary.ids_by_name.get(token)) is not None:
            runs[-1].append(token_id)
        else:
            unknowns.append(token)
            runs.append([])
    yield runs[0]
    if not unknowns:
        return

    def space(left: list[int], right: list[int]) -> str:
        """What the decoder puts between them."""
        joined, *apart = (
            engine.decode(ids, False).count(b" ") for ids in (left + right, left, right)
        )
        return " " * (joined - sum(apart))

    stem = next(([at] for at, kind in enumerate(vocabulary.kinds) if kind == Kind.STEM), [])
    before = runs[0]
    for unknown, run in zip(unknowns, runs[1:], strict=True):
        yield space(before, stem) + unknown + space(stem, run)
        yield run
        before = stem + run
