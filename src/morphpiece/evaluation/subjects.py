"""One face for every tokenizer that is measured, ours and others'."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from morphpiece.bundled import languages
from morphpiece.core.alignment import Span
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.portable import PortableTokenizer
from morphpiece.portable.folder import TIKTOKEN, TOKENIZER
from morphpiece.tokenizer import Tokenizer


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


def load_subject(name: str) -> Subject:
    """A bundled name, our file, a Hugging Face name, file or folder, or a SentencePiece model."""
    path = Path(name) / "tokenizer.json" if Path(name).is_dir() else Path(name)
    is_local = path.is_file() or Path(name).is_dir() or path.suffix in (".json", ".model")
    if not is_local and name in languages():
        return our_subject(name, Tokenizer.from_pretrained(name))
    try:
        data = path.read_bytes() if is_local else b""
        if data.startswith(b"morphpiece") or path.suffix == ".morphpiece":
            return our_subject(path.name, Tokenizer.load(path))
        if is_local and not data.removeprefix(b"\xef\xbb\xbf").startswith(b"{"):
            if not data:
                raise ValueError("the file is empty")
            return sentencepiece_subject(path.name, data)
        if is_local and path.with_name(TIKTOKEN).is_file() and path.name == TOKENIZER:
            return our_subject(path.resolve().parent.name, PortableTokenizer.load(path))
        library = require_extra("tokenizers", "compare", "reading a Hugging Face tokenizer")
        if is_local:
            tokenizer = library.Tokenizer.from_str(data.decode("utf-8-sig"))
            return hugging_face_subject(Path(name).name, tokenizer)
        return hugging_face_subject(name, library.Tokenizer.from_pretrained(name))
    except MorphPieceError:
        raise
    except Exception as error:  # these libraries raise plain Exception
        cause = str(error).strip().partition("\n")[0][:120]
        raise MorphPieceError(
            f"cannot load the tokenizer {name} ({cause}); "
            "give a Hugging Face name, a tokenizer.json or a SentencePiece model"
        ) from error
