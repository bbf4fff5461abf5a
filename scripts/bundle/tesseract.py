"""The word list inside a Tesseract OCR model: words of web text, without frequencies."""

import struct
from collections import defaultdict
from collections.abc import Iterator

import regex

from bundle.common import fold
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.grammar.lexicon import function_words
from morphpiece.table.grammar.reading import read_grammar

# The places of the word graph, the alphabet and the next part in a model's table of contents.
_GRAPH, _ALPHABET, _AFTER_ALPHABET = 19, 21, 22
_LAST_EDGE, _ENDS_WORD, _FLAG_BITS = 1, 4, 3
# A hundred times what any other word can weigh.
_FUNCTION_WEIGHT = 30.0
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


def frequencies(context: Workspace, *, package: str) -> Iterator[tuple[str, float]]:
    """A guess, for want of a list: short words, and those met in several cases, are commoner."""
    is_word = read_grammar(context.folder / "grammar.toml").word.fullmatch
    spellings = defaultdict(list)
    for word in filter(is_word, _listed(context, package)):
        spellings[fold(context, word)].append(word)
    yield from ((word, _FUNCTION_WEIGHT) for word in sorted(function_words(context.language)))
    for folded, met in spellings.items():
        weight = len(met) ** 2 / max(len(folded), 3) ** 3
        is_name = folded not in met and len(folded) > 1 and folded.title() in met
        yield (folded.title() if is_name else folded), weight


def words(context: Workspace, *, package: str) -> Iterator[str]:
    return filter(_WORD.fullmatch, _listed(context, package))


def _listed(context: Workspace, package: str) -> Iterator[str]:
    (path,) = context.package(package).rglob("*.traineddata")
    data = path.read_bytes()
    (parts,) = struct.unpack_from("<i", data)
    offsets = struct.unpack_from(f"<{parts}q", data, 4)
    _, *lines = data[offsets[_ALPHABET] : offsets[_AFTER_ALPHABET]].decode().splitlines()
    alphabet = [line.split(" ")[0] for line in lines]
    header = struct.Struct("<hii")
    _, letter_count, edge_count = header.unpack_from(data, offsets[_GRAPH])
    edges = struct.unpack_from(f"<{edge_count}Q", data, offsets[_GRAPH] + header.size)
    letter_bits = letter_count.bit_length()

    def walk(node: int, start: str) -> Iterator[str]:
        for index in range(node, edge_count):
            flags, letter = divmod(edges[index], 1 << letter_bits)
            word = start + alphabet[letter]
            if flags & _ENDS_WORD:
                yield word
            if target := flags >> _FLAG_BITS:
                yield from walk(target, word)
            if flags & _LAST_EDGE:
                return

    return walk(0, "")
