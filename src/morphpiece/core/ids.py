"""Taking ids from users, who hold them in lists, arrays and tensors; and special tokens."""

import operator
import re
from collections.abc import Collection, Iterable
from typing import Any

from morphpiece.errors import MorphPieceError

AllowSpecial = bool | Collection[str]


def id_list(ids: Iterable[int]) -> list[Any]:
    if isinstance(ids, list):
        return ids
    if isinstance(ids, str | bytes):
        raise MorphPieceError(f"expected ids but got {type(ids).__name__}; encode the text first")
    values = ids.tolist() if hasattr(ids, "tolist") else ids
    return list(values) if isinstance(values, Iterable) else [values]


def id_row(ids: Iterable[int]) -> Any:
    """As `id_list`, but a NumPy array of integers stays one, since an engine reads it as it is."""
    is_array = type(ids) is not list and getattr(getattr(ids, "dtype", None), "kind", "") in (
        "i",
        "u",
    )
    return ids if is_array and type(ids).__name__ in ("ndarray", "memmap") else id_list(ids)


def checked_id(value: Any, vocab_size: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise MorphPieceError(f"{value!r:.40} is not an id; give one row of integers") from None
    if not 0 <= number < vocab_size:
        raise MorphPieceError(f"id {number} is out of range; ids run from 0 to {vocab_size - 1}")
    return number


def special_pattern(known: Collection[str], allowed: AllowSpecial) -> re.Pattern[str] | None:
    """What splits a text at the names of the special tokens that are admitted."""
    if not allowed:
        return None
    names = known if allowed is True else [allowed] if isinstance(allowed, str) else allowed
    for name in names:
        if name not in known:
            raise MorphPieceError(f"{name!r} is not one of the special tokens {list(known)}")
    longest_first = sorted(names, key=lambda name: (-len(name), name))
    return re.compile(f"({'|'.join(map(re.escape, longest_first))})") if names else None
