"""One face for every tokenizer that is measured, ours and others'."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from morphpiece.core.alignment import Span
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.io import container
from morphpiece.io.files import reading
from morphpiece.load import find, model_file
from morphpiece.portable import PortableTokenizer
from morphpiece.portable.folder import TIKTOKEN, token_bytes
from morphpiece.tokenizer import Tokenizer

_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\udc80-\udcff]")


@dataclass(frozen=True)
class Subject:
    name: str
    vocab_size: int
    encode: Callable[[str], list[int]]
    spans: Callable[[str], list[Span]]
    decode: Callable[[list[int]], str]
    token: Callable[[int], str]
    unknown_id: int | None = None
    ours: Tokenizer | None = None
    """Set for a canonical tokenizer, which can also analyse words."""
    is_portable: bool = False

    def readable(self, token_id: int) -> str:
        """The token as text: `▁vä`, where a byte-level vocabulary has `ĠvÃ¤`."""
        name = self.token(token_id)
        data = token_bytes(name)
        if (
            not self.ours
            and self.decode([token_id]).strip() == data.decode(errors="replace").strip()
        ):
            name = data.decode(errors="surrogateescape")
        return _UNSEEN.sub(lambda found: _spelled_out(found[0]), name)


def our_subject(name: str, tokenizer: Tokenizer | PortableTokenizer) -> Subject:
    return Subject(
        name,
        tokenizer.vocab_size,
        tokenizer.encode,
        lambda text: tokenizer.encode_with_offsets(text)[1],
        tokenizer.decode,
        tokenizer.id_to_token,
        ours=tokenizer if isinstance(tokenizer, Tokenizer) else None,
        is_portable=isinstance(tokenizer, PortableTokenizer),
    )


def hugging_face_subject(name: str, tokenizer: Any) -> Subject:
    """`tokenizer` is one of the `tokenizers` library."""
    tokenizer.no_padding()
    tokenizer.no_truncation()
    unknown = getattr(tokenizer.model, "unk_token", None) or "<unk>"
    return Subject(
        name,
        tokenizer.get_vocab_size(),
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
        lambda text: tokenizer.encode(text, add_special_tokens=False).offsets,
        lambda ids: tokenizer.decode(ids, skip_special_tokens=False),
        tokenizer.id_to_token,
        tokenizer.token_to_id(unknown),
    )


def sentencepiece_subject(name: str, model: bytes) -> Subject:
    library = require_extra("sentencepiece", "compare", "reading a SentencePiece model")
    processor = library.SentencePieceProcessor(model_proto=model)

    def spans(text: str) -> list[Span]:
        """Found from the pieces, since its own offsets differ between versions."""
        found, start = [], 0
        for piece in processor.encode(text, out_type=str):
            letters = piece.lstrip("▁")
            at = text.find(letters, start)
            found.append((at, at + len(letters)) if at >= 0 else (start, start))
            start = found[-1][1]
        return found

    return Subject(
        name,
        processor.get_piece_size(),
        processor.encode,
        spans,
        processor.decode,
        processor.id_to_piece,
        processor.unk_id(),
    )


def load_subject(name: str, *, from_hub: bool = True) -> Subject:
    """One of ours, a Hugging Face file or folder, or a SentencePiece model.

    With `from_hub`, a name that is none of those is looked for on Hugging Face's hub.
    """
    kind, path, build = find(name)
    title = build or Path(name).absolute().name
    if kind == "missing" and from_hub and path.suffix not in (".json", ".model", ".morphpiece"):
        with _loading(name):
            return hugging_face_subject(name, _tokenizers().Tokenizer.from_pretrained(name))
    if kind == "portable" and path.with_name(TIKTOKEN).is_file():
        return our_subject(path.absolute().parent.name, PortableTokenizer.load(path))
    if kind not in ("portable", "other"):
        return our_subject(title, Tokenizer.load(model_file(name)))
    with reading(path):
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
    if data.startswith(container.MAGIC):  # from a pipe, which `find` cannot look into
        return our_subject(title, Tokenizer(data, name))
    with _loading(name):
        if not data.strip():
            raise ValueError("the file is empty")
        if data.startswith(b"{"):
            return hugging_face_subject(title, _tokenizers().Tokenizer.from_buffer(data))
        return sentencepiece_subject(title, data)


def _tokenizers() -> Any:
    return require_extra("tokenizers", "compare", "reading a Hugging Face tokenizer")


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except MorphPieceError:
        raise
    except Exception as error:  # these libraries raise plain Exception
        cause = str(error).strip().partition("\n")[0][:120]
        raise MorphPieceError(
            f"cannot load the tokenizer {name} ({cause}); give a language, a file of ours, "
            "a Hugging Face name, a tokenizer.json or a SentencePiece model"
        ) from error


def _spelled_out(character: str) -> str:
    data = character.encode(errors="surrogateescape")
    return "▁" if character == " " else "".join(f"<0x{byte:02X}>" for byte in data)
