"""The flat arrays that a model is made of. Files store them, and the kernel reads them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, repeat
from typing import TypeAlias

from morphpiece.io.forks import cached_property

Numbers: TypeAlias = "array[int]"
Arrays: TypeAlias = "dict[str, Numbers]"


def numbers(values: Iterable[int]) -> Numbers:
    """Unsigned integers, in the narrowest of one, two and four bytes that holds them all."""
    wide = array("I", values)
    largest = max(wide, default=0)
    return wide if largest >> 16 else array("H" if largest >> 8 else "B", wide.tolist())


def require(condition: bool, part: str) -> None:
    """Refuse arrays that contradict each other. The loader adds the file's name."""
    if not condition:
        raise ValueError(f"bad {part}")


def require_below(values: Numbers, limit: int, count: int, part: str) -> None:
    require(len(values) == count and max(values, default=-1) < limit, part)


@dataclass(frozen=True)
class Ragged:
    """Rows of different lengths, end to end."""

    lengths: Numbers
    values: Numbers

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]]) -> "Ragged":
        rows = list(rows)
        return cls(numbers(map(len, rows)), numbers(chain.from_iterable(rows)))

    @classmethod
    def of_texts(cls, texts: Iterable[str]) -> "Ragged":
        rows = [text.encode(errors="surrogateescape") for text in texts]
        return cls(numbers(map(len, rows)), array("B", b"".join(rows)))

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str) -> "Ragged":
        return cls(arrays[f"{name}.lengths"], arrays[f"{name}.values"])

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}.lengths": self.lengths, f"{name}.values": self.values}

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, row: int) -> Numbers:
        return self.values[self.starts[row] : self.starts[row + 1]]

    def __iter__(self) -> Iterator[Numbers]:
        return (self.values[start:end] for start, end in pairwise(self.starts))

    @cached_property
    def starts(self) -> Numbers:
        return array("I", accumulate(self.lengths, initial=0))

    @cached_property
    def texts(self) -> list[str]:
        data = self.values.tobytes()
        return [
            data[start:end].decode(errors="surrogateescape") for start, end in pairwise(self.starts)
        ]

    def text(self, row: int) -> str:
        """Making all `texts` takes longer than analysing a book."""
        return self[row].tobytes().decode(errors="surrogateescape")

    def texts_with(self, characters: Iterable[str]) -> dict[str, int]:
        """The texts that hold one of these characters, and the row of each."""
        last_bytes: dict[bytes, bytes] = {}
        for character in characters:
            code = character.encode(errors="surrogateescape")
            last_bytes[code[:-1]] = last_bytes.get(code[:-1], b"") + code[-1:]
        # Each branch starts with a plain byte, so the search skips the others quickly.
        branches = [re.escape(bytes([byte])) for byte in last_bytes.pop(b"", b"")]
        branches += [b"%s[%s]" % pair for pair in last_bytes.items()]
        data, starts = self.values.tobytes(), self.starts
        places = map(re.Match.start, re.finditer(b"|".join(branches) or b"(?!)", data))
        return {
            data[starts[end - 1] : starts[end]].decode(errors="surrogateescape"): end - 1
            for end in dict.fromkeys(map(bisect_right, repeat(starts), places))
        }

    def check(self, limit: int, part: str) -> None:
        require_below(self.values, limit, sum(self.lengths), part)

    def check_texts(self, part: str) -> None:
        require(self.values.itemsize == 1 and len(self.values) == sum(self.lengths), part)
