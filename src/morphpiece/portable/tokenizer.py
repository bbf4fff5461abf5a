"""A portable tokenizer as this package holds one: its files, run by the tokenizers library."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morphpiece.core.alignment import Span
from morphpiece.core.ids import AllowSpecial, checked_id, id_list, special_pattern
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io.files import StrPath, reading
from morphpiece.io.forks import NO_FORK, cached_property
from morphpiece.portable.folder import (
    FILES,
    TEMPLATE,
    TOKENIZER,
    output_folder,
    stored_config,
    token_bytes,
)
from morphpiece.portable.patterns import SURROGATE

if TYPE_CHECKING:
    from morphpiece.batch import Batch

NOT_UNICODE = "the text holds a lone surrogate, which a portable tokenizer cannot encode; remove it"


class PortableTokenizer:
    """A stock byte-level BPE. Only encoding needs the extra `portable`."""

    def __init__(self, files: Mapping[str, bytes], name: StrPath = "the tokenizer") -> None:
        """Use `distil` or `load`."""
        self._files, self._name = dict(files), name
        try:
            stored = json.loads(files[TOKENIZER])
            added = {token["content"]: token for token in stored["added_tokens"]}
            ids = stored["model"]["vocab"] | {name: each["id"] for name, each in added.items()}
            self._names: list[str] = sorted(ids, key=ids.__getitem__)
            self._ids = {name: at for at, name in enumerate(self._names)}
            self._special_ids = {
                name: each["id"] for name, each in added.items() if each["special"]
            }
            is_stock = stored["decoder"]["type"] == "ByteLevel" and "merges" in stored["model"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            is_stock = False
        if not is_stock or self._ids != ids:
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
        """Write all its files or none. They replace only those of an earlier save, unedited."""
        output_folder(folder, self._files[TOKENIZER]).write(self._files)

    def encode(self, text: str, *, allow_special: AllowSpecial = False) -> list[int]:
        """A special token's name is ordinary text unless `allow_special` admits it."""
        return self.encode_with_offsets(text, allow_special=allow_special)[0]

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        threads: int | None = None,
        allow_special: AllowSpecial = False,
    ) -> "Batch":
        """The ids of many texts in one array. Unless `threads` is 1, every core is used."""
        with NO_FORK:
            import numpy as np

            from morphpiece.batch import Batch

        if isinstance(texts, str):
            raise MorphPieceError("encode_batch takes a list of texts; use encode for one text")
        texts = list(map(_checked_text, texts))
        if threads == 1 or allow_special:
            rows = [self.encode(text, allow_special=allow_special) for text in texts]
        else:
            encoded = self._library.encode_batch_fast(texts, add_special_tokens=False)
            rows = [encoding.ids for encoding in encoded]
        starts = np.fromiter(accumulate(map(len, rows), initial=0), np.int64)
        return Batch(np.fromiter(chain.from_iterable(rows), np.uint32), starts)

    def encode_with_offsets(
        self, text: str, *, allow_special: AllowSpecial = False
    ) -> tuple[list[int], list[Span]]:
        """The ids, and for each the (start, end) of its characters in `text`."""
        text, specials = _checked_text(text), special_pattern(self._special_ids, allow_special)
        ids, spans, start = [], [], 0
        for at, part in enumerate(specials.split(text) if specials else [text]):
            if at % 2:
                ids.append(self._special_ids[part])
                spans.append((start, start + len(part)))
            else:
                encoding = self._library.encode(part, add_special_tokens=False)
                ids += encoding.ids
                spans += [(start + first, start + end) for first, end in encoding.offsets]
            start += len(part)
        return ids, spans

    def decode(self, ids: Iterable[int], *, skip_special: bool = False) -> str:
        """The text of any ids. Bytes that are not UTF-8 become U+FFFD."""
        return self.decode_bytes(ids, skip_special=skip_special).decode(errors="replace")

    def decode_bytes(self, ids: Iterable[int], *, skip_special: bool = False) -> bytes:
        names = map(self.id_to_token, id_list(ids))
        skipped = self._special_ids if skip_special else ()
        return b"".join(token_bytes(name) for name in names if name not in skipped)

    def tokenize(self, text: str, *, allow_special: AllowSpecial = False) -> list[str]:
        """The tokens as GPT-2 prints them, with `Ġ` for a space."""
        return list(map(self.id_to_token, self.encode(text, allow_special=allow_special)))

    def detokenize(
        self, tokens: Iterable[str], *, skip_special: bool = False, keep_unknown: bool = False
    ) -> str:
        """With `keep_unknown`, what is no token, such as a model's `<unk>`, stays as a word."""
        if isinstance(tokens, str):
            raise MorphPieceError("detokenize takes a list of tokens; split the text first")
        text = ""
        for is_unknown, run in groupby(tokens, lambda each: keep_unknown and each not in self._ids):
            if is_unknown:
                text += " " * bool(text[-1:].strip()) + " ".join(run)
            else:
                text += self.decode(map(self.token_to_id, run), skip_special=skip_special)
        return text

    def token_to_id(self, token: str) -> int:
        try:
            return self._ids[token]
        except KeyError:
            raise MorphPieceError(f"{token!r} is not a token of this tokenizer") from None

    def id_to_token(self, token_id: int) -> str:
        return self._names[checked_id(token_id, self.vocab_size)]

    def vocab(self) -> dict[str, int]:
        """Every token and its id, in the order of the ids."""
        return dict(self._ids)

    def info(self) -> dict[str, Any]:
        """The tokenizer's settings and sizes, as plain data."""
        config = stored_config(self._files, self._name)
        return {
            "kind": "portable",
            "vocab_size": self.vocab_size,
            "special_tokens": list(self._special_ids),
            **{role: config.get(role) for role in ("eos_token", "bos_token", "pad_token")},
            "chat_template": "chat_template" in config or TEMPLATE in self._files,
            "fingerprint": self.fingerprint,
        }

    @property
    def vocab_size(self) -> int:
        return len(self._names)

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
