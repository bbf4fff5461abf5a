"""A portable tokenizer as this package holds one: its files, run by the tokenizers library."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morphpiece.core.alignment import Span
from morphpiece.core.ids import checked_id, id_list
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.files import StrPath, reading, replace_together
from morphpiece.portable.folder import FILES, TOKENIZER
from morphpiece.portable.patterns import SURROGATE

if TYPE_CHECKING:
    from morphpiece.batch import Batch

NOT_UNICODE = "the text holds a lone surrogate, which a portable tokenizer cannot encode; remove it"


class PortableTokenizer:
    """A stock byte-level BPE. Only encoding and decoding need the extra `portable`."""

    def __init__(self, files: Mapping[str, bytes], name: StrPath = "the tokenizer") -> None:
        """Use `distil` or `load`."""
        self._files, self._name = dict(files), name
        try:
            stored = json.loads(files[TOKENIZER])
            added = {token["content"]: token for token in stored["added_tokens"]}
            ids = [*stored["model"]["vocab"].values(), *(token["id"] for token in added.values())]
            self._vocab_size: int = max(ids) + 1
            self._special_ids = {
                name: each["id"] for name, each in added.items() if each["special"]
            }
            is_stock = stored["decoder"]["type"] == "ByteLevel" and "merges" in stored["model"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            is_stock = False
        if not is_stock:
            raise MorphPieceError(
                f"{name} is damaged or no byte-level BPE; give a folder that `distil` wrote"
            )

    @classmethod
    def load(cls, path: StrPath) -> "PortableTokenizer":
        """A folder that `save` or transformers wrote, or its tokenizer.json."""
        main = Path(path, TOKENIZER) if Path(path).is_dir() else Path(path)
        beside = [main.with_name(name) for name in FILES] if main.name == TOKENIZER else []
        with reading(main):
            files = {each.name: each.read_bytes() for each in beside if each.is_file()}
            return cls(files if TOKENIZER in files else {TOKENIZER: main.read_bytes()}, main)

    def save(self, folder: StrPath) -> None:
        """Write all its files or none. Other files in the folder stay."""
        replace_together(folder, self._files)

    def encode(self, text: str) -> list[int]:
        """A special token's name is ordinary text."""
        return self.encode_with_offsets(text)[0]

    def encode_batch(self, texts: Iterable[str], *, threads: int | None = None) -> "Batch":
        """The ids of many texts in one array. Unless `threads` is 1, every core is used."""
        import numpy as np

        from morphpiece.batch import Batch

        if isinstance(texts, str):
            raise MorphPieceError("encode_batch takes a list of texts; use encode for one text")
        texts = list(map(_checked_text, texts))
        if threads == 1:
            rows = list(map(self.encode, texts))
        else:
            encoded = self._library.encode_batch_fast(texts, add_special_tokens=False)
            rows = [encoding.ids for encoding in encoded]
        starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64)
        return Batch(np.fromiter(chain.from_iterable(rows), np.uint32), starts)

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[Span]]:
        encoding = self._library.encode(_checked_text(text), add_special_tokens=False)
        return encoding.ids, encoding.offsets

    def decode(self, ids: Iterable[int], *, skip_special: bool = False) -> str:
        checked = [checked_id(value, self.vocab_size) for value in id_list(ids)]
        return str(self._library.decode(checked, skip_special_tokens=skip_special))

    def tokenize(self, text: str) -> list[str]:
        """The tokens as GPT-2 prints them, with `Ġ` for a space."""
        return list(map(self.id_to_token, self.encode(text)))

    def id_to_token(self, token_id: int) -> str:
        return str(self._library.id_to_token(checked_id(token_id, self.vocab_size)))

    @property
    def vocab_size(self) -> int:
        return self._vocab_size

    @property
    def special_tokens(self) -> dict[str, int]:
        return dict(self._special_ids)

    @cached_property
    def fingerprint(self) -> str:
        """The SHA-256 of tokenizer.json. Equal fingerprints mean equal ids."""
        return hashlib.sha256(self._files[TOKENIZER]).hexdigest()

    def __repr__(self) -> str:
        return f"<PortableTokenizer, {self.vocab_size} ids>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._files,)

    @cached_property
    def _library(self) -> Any:
        tokenizers = require_extra("tokenizers", "portable", "running a portable tokenizer")
        if not tokenizers.__version__.startswith("0."):
            raise MorphPieceError(
                f"morphpiece runs a portable tokenizer with tokenizers 0.x, not "
                f"{tokenizers.__version__}; install morphpiece[portable]"
            )
        try:
            library = tokenizers.Tokenizer.from_buffer(self._files[TOKENIZER])
        except Exception as error:  # it raises plain Exception
            raise MorphPieceError(f"{self._name} is damaged ({error}); distil it again") from error
        # transformers saves the settings of its last call in the file.
        library.no_padding()
        library.no_truncation()
        library.encode_special_tokens = True
        return library


def is_unicode(text: str) -> bool:
    return text.isascii() or not SURROGATE.search(text)


def _checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected str to encode, not {type(text).__name__}")
    if not is_unicode(text):
        raise MorphPieceError(NOT_UNICODE)
    return text
