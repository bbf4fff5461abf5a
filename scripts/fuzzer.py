"""Fuzz targets for atheris: fuzzer.py encode|decode|load|stem [libFuzzer's options].

Run it through scripts/sanitize, which builds the kernel for it.
"""

import contextlib
import os
import sys
from array import array
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest import mock

import atheris

from morphpiece import Analysis, Analyzer, MorphPieceError, Tokenizer
from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.core.dropout import CERTAIN, Dropout
from morphpiece.core.engine import PythonEngine
from morphpiece.io import container
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter
from morphpiece.spelling.rules import Rules

_FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
_TOKENIZERS = [Tokenizer.load(path) for path in sorted(_FIXTURES.glob("*.morphpiece"))]
_ORACLES = [PythonEngine(tokenizer._model) for tokenizer in _TOKENIZERS]
_PHRASE = "Reblogging UNLOCKED raincoats, Anna's cat travelled 12345 (naïvely) l'eau.x1 कि 中"
_FRAGMENTS = [
    b" ",
    *(
        word.encode()
        for word in "un re ing ed s bat t ness Walk RAIN coat 's é l' क ि \u200c".split()
    ),
]


def encode(data: bytes) -> None:
    """Low bytes stand for morphemes, which the fuzzer would be slow to find in a hash table."""
    which = len(data) % len(_TOKENIZERS)
    tokenizer, oracle = _TOKENIZERS[which], _ORACLES[which]
    text = b"".join(
        _FRAGMENTS[b - 14] if 0 <= b - 14 < len(_FRAGMENTS) else bytes([b]) for b in data
    )
    ids = tokenizer.encode(text)
    assert ids == oracle.encode(text) and tokenizer.decode_bytes(ids) == text
    dropout = Dropout(CERTAIN // 3, len(data), 0)
    sampled = tokenizer.encode(text, dropout=1 / 3, seed=len(data))
    assert sampled == oracle.sample(array("I", ids), array("q", [len(ids)]), dropout)[0].tolist()
    assert tokenizer.decode_bytes(sampled) == text
    string = text.decode(errors="surrogateescape")
    assert tokenizer.encode_batch([string, text]).tolist() == [oracle.encode(string), ids]
    ids = tokenizer.encode(string)
    assert tokenizer._engine.spans(ids, 3) == oracle.spans(ids, 3)
    for word in string.split()[:4]:
        assert tokenizer._engine.analyze(word, Analysis) == oracle.analyze(word, Analysis)


def decode(data: bytes) -> None:
    which = len(data) % len(_TOKENIZERS)
    tokenizer, oracle = _TOKENIZERS[which], _ORACLES[which]
    ids = [value % tokenizer.vocab_size for value in array("H", data[: len(data) // 2 * 2])]
    assert tokenizer.decode_bytes(ids, skip_special=bool(which)) == oracle.decode(ids, bool(which))


def _changed(contents: container.Contents, data: bytes) -> container.Contents:
    """Each eight bytes change one value, or one array's length. The checksum will be right."""
    arrays, names = dict(contents.arrays), sorted(contents.arrays)
    for start in range(0, min(len(data) - 7, 64), 8):
        name = names[data[start] % len(names)]
        values = arrays[name] = arrays[name][:] if data[start + 1] & 1 else array("I", arrays[name])
        place = int.from_bytes(data[start + 2 : start + 4]) % (len(values) + 1)
        value = int.from_bytes(data[start + 4 : start + 8]) >> data[start + 1] // 8
        values[place : place + 1] = array(
            values.typecode, [value % 256**values.itemsize] * (data[start + 1] & 6 != 6)
        )
    return container.Contents(contents.settings, arrays)


def load(data: bytes) -> None:
    with contextlib.suppress(MorphPieceError):
        if (which := len(data) % (len(_TOKENIZERS) + 1)) == len(_TOKENIZERS):
            saved = container.pack("analyzer", _changed(_ANALYZER, data))
            analyzer = Analyzer._from_bytes(saved, "fuzzed")
            for word in _PHRASE.lower().split():
                analyzer.analyze(word)
        else:
            # The samples would refuse most changes before the kernel had run on them.
            contents = replace(_TOKENIZERS[which]._model, samples=()).to_contents()
            tokenizer = Tokenizer(container.pack("tokenizer", _changed(contents, data)))
            tokenizer.decode_bytes(
                [
                    *tokenizer.encode(_PHRASE.encode() + data, dropout=0.5, seed=0),
                    *range(tokenizer.vocab_size),
                ]
            )


def stem(data: bytes) -> None:
    """Sound rules must give the same on both engines, and changed ones must do no harm."""
    words = [*_PHRASE.split(), *data.decode(errors="ignore").split(" ")]
    with mock.patch.dict(os.environ, MORPHPIECE_ENGINE="python"):
        oracle = Rewriter(Folding(), _STARTS, _ENDS)
    assert Rewriter(Folding(), _STARTS, _ENDS)(words) == oracle(words)
    with contextlib.suppress(MorphPieceError):
        saved = container.pack("stemmer", _changed(_RULES, data[:16]))
        with container.unpacking(saved, "stemmer", "fuzzed") as (_, arrays):
            starts, ends = (Rules.from_arrays(arrays, at_end) for at_end in (False, True))
            Rewriter(Folding(), starts, ends)(words)


_STARTS = Rules.of(False, {"re": Edit("re", ""), "un": Edit("un", ""), "é": Edit("", "éé")})
_ENDS = Rules.of(
    True, {"s": Edit("s", ""), "ss": NO_EDIT, "ed": Edit("d", ""), " a": Edit("a", "")}
)
_RULES = container.Contents({}, _STARTS.to_arrays() | _ENDS.to_arrays())
_ANALYZER = Analyzer.load(_FIXTURES / "analyzer-v1.fst")._contents()
_TARGETS: dict[str, Callable[[bytes], None]] = {f.__name__: f for f in (encode, decode, load, stem)}

if __name__ == "__main__":
    assert _TOKENIZERS[0].engine == "c"
    atheris.Setup([sys.argv[0], *sys.argv[2:]], _TARGETS[sys.argv[1]])
    atheris.Fuzz()
