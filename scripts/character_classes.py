"""Print src/morphpiece/spelling/characters.txt. Terms depend on that file, so it never changes."""

import sys
import unicodedata
from itertools import groupby

import regex

assert unicodedata.unidata_version == "14.0.0", "run this on Python 3.11"

_PATTERNS = {
    "I": r"[\p{Default_Ignorable_Code_Point}\u0640--\u200b]",
    "D": r"\p{Nd}",
    "O": r"[\p{M}&&[\p{sc=Inherited}\p{sc=Cyrillic}\p{sc=Hebrew}\p{sc=Arabic}]--[\u3099\u309a]]",
    "J": r"[[\p{NFC_QC=Maybe}\P{ccc=0}]--\p{ccc=9}]|\u0dca|[\uff9e\uff9f\u314f-\u3163]",
    "M": r"\p{M}",
    "W": r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{lb=SA}\u30fc]&&[\p{L}\p{Nl}]]",
    "L": r"[\p{L}\p{N}]",
    "S": r"[\p{So}\p{Sc}--\ufffd]",
}
_CLASS = regex.compile(
    "|".join(f"(?P<{name}>{each})" for name, each in _PATTERNS.items()), regex.V1
)


def class_of(code: int) -> str:
    if unicodedata.category(chr(code)) in ("Cn", "Co"):
        return "U"
    found = _CLASS.match(chr(code))
    return str(found.lastgroup) if found else "P"


if __name__ == "__main__":
    runs = groupby(range(sys.maxunicode + 1), class_of)
    starts = [f"{next(codes):x}{name}" for name, codes in runs]
    for at in range(0, len(starts), 14):
        print(*starts[at : at + 14])
