"""Finding the `Tokenizer` that a user names, and writing it to a folder."""

from contextlib import suppress
from os import PathLike
from pathlib import Path

from morphpiece.bundled import bundled_path
from morphpiece.errors import MorphPieceError
from morphpiece.io.auto_tokenizer import CODE, CODE_FILE
from morphpiece.io.files import StrPath, replacing
from morphpiece.load import TOKENIZER_FILE, refuse_portable
from morphpiece.tokenizer import Tokenizer


def load_tokenizer(given: Tokenizer | StrPath | None) -> Tokenizer:
    if isinstance(given, Tokenizer):
        return given
    if given is None:
        raise MorphPieceError(
            f"there is no {TOKENIZER_FILE}; give a Tokenizer, or a folder that has it. "
            "Load any other tokenizer with AutoTokenizer"
        )
    if not isinstance(given, str | PathLike):
        raise MorphPieceError(
            f"give a Tokenizer, its file or a bundled name, not a {type(given).__name__}; "
            "load a portable tokenizer's folder with AutoTokenizer"
        )
    if Path(source := pretrained_source(given), TOKENIZER_FILE).is_file():
        raise MorphPieceError(f"{given} is a folder; load it with from_pretrained")
    is_unknown_name = str(source).partition("-v")[0].isalpha() and not Path(source).exists()
    return Tokenizer.load(bundled_path(str(source)) if is_unknown_name else source)


def pretrained_source(given: StrPath) -> StrPath:
    """A tokenizer on the disk comes first, then a bundled one, and then the Hub."""
    if Path(given, TOKENIZER_FILE).is_file():
        return given
    refuse_portable(given)
    with suppress(MorphPieceError):
        return given if Path(given).is_file() else bundled_path(str(given))
    return given


def save_files(tokenizer: Tokenizer, folder: Path, prefix: str | None) -> tuple[str, ...]:
    vocabulary = folder / (f"{prefix}-{TOKENIZER_FILE}" if prefix else TOKENIZER_FILE)
    tokenizer.save(vocabulary)
    with replacing(folder / CODE_FILE) as temporary:
        temporary.write_bytes(CODE)
    return str(vocabulary), str(folder / CODE_FILE)
