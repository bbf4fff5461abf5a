"""Taking a line in parts, so that a very long one needs little more memory than its bytes."""

import re
from collections.abc import Callable, Iterator

from morphpiece.tokenizer import Tokenizer

PART_BYTES = 1 << 20

_WORD_BYTES = 200
_SHORT_WORD = re.compile(rb"\s(\S{1,%d}+)(?=\s)" % _WORD_BYTES)
# No normalisation merges this space with its neighbours: these bytes are of no other white space.
_PLAIN_SPACE = re.compile(rb"(?<=[!-~\x8b-\x9e\xb0-\xbf]) (?=[!-~\xc3-\xe0\xe4-\xf4])")


def parts(line: bytes) -> Iterator[bytes]:
    """They join up to the line. Each but the last ends with a short word, before white space."""
    start = 0
    while end := _cut(line, start + PART_BYTES):
        yield line[start:end]
        start = end
    yield line[start:]


def at_spaces(line: bytes) -> Iterator[bytes]:
    """They join up to the line with a space between them."""
    start = 0
    while space := _PLAIN_SPACE.search(line, start + PART_BYTES):
        yield line[start : space.start()]
        start = space.end()
    yield line[start:]


def id_runs(tokenizer: Tokenizer, line: bytes, allow_special: bool) -> Iterator[list[int]]:
    """The ids that encoding the whole line gives, some at a time."""
    last_word = b""
    for part in parts(line):
        # Whether a space gets a token depends on the word before it, so that is encoded again.
        done = len(tokenizer.encode(last_word, allow_special=allow_special)) if last_word else 0
        text = last_word + part
        if len(text) < 2 * PART_BYTES:
            yield tokenizer.encode(text, allow_special=allow_special)[done:]
        else:  # there was no place to cut, and an array takes a tenth of a list's memory
            ids = tokenizer.encode_batch([text], threads=1, allow_special=allow_special).ids
            for start in range(done, len(ids), PART_BYTES):
                yield ids[start : start + PART_BYTES].tolist()
        if len(part) > PART_BYTES:
            last_word = b"".join(part[-_WORD_BYTES:].split()[-1:])


def written(runs: Iterator[list[int]], name_of: Callable[[int], str]) -> Iterator[bytes]:
    """The ids' names, with a space between each two."""
    space = ""
    for run in filter(None, runs):
        yield (space + " ".join(map(name_of, run))).encode()
        space = " "


def _cut(line: bytes, start: int) -> int | None:
    for word in _SHORT_WORD.finditer(line, start):
        # Normalisation may merge a no-break space with the white space after it.
        if not word[1].decode(errors="replace")[-1].isspace():
            return word.end()
    return None
