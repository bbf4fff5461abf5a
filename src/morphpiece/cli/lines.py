"""The commands that turn lines of text into tokens or ids, and back."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from morphpiece.cli import line_loop
from morphpiece.cli.line_loop import Convert, Parts, each_line, line_options, no_space_error, whole
from morphpiece.cli.options import Command, any_model_option, load_any_tokenizer
from morphpiece.core.dropout import Dropout
from morphpiece.core.vocabulary import Kind
from morphpiece.errors import MorphPieceError
from morphpiece.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morphpiece.portable import PortableTokenizer

AnyTokenizer: TypeAlias = "Tokenizer | PortableTokenizer"

_MAX_PORTABLE_BYTES = 1 << 20  # the tokenizers library needs over 100 times a text's size
_MAX_HELD_TOKENS = 1 << 22
_LIST_MARKS = bytes.maketrans(b"[],", b"   ")
_LEANS_FORWARD = {Kind.PREFIX, Kind.JOINT, Kind.VARIANT, Kind.CASE, Kind.NO_SPACE, Kind.SURROGATE}
_LEANS_BACK = {Kind.SUFFIX, Kind.CONTINUATION, Kind.JOINT, Kind.VARIANT}
_INSIDE_CHARACTER = re.compile(rb"[\x80-\xbf]").match

_allow_special = click.option(
    "--allow-special", is_flag=True, help="Read the names of special tokens as those tokens."
)
_skip_special = click.option("--skip-special", is_flag=True, help="Leave special tokens out.")


def dropout_options(command: Command) -> Command:
    """Passes `dropout` and `seed`."""
    dropout = click.option(
        "--dropout",
        type=float,
        default=0.0,
        metavar="P",
        help="The chance that a word is cut finer.",
    )
    seed = click.option("--seed", type=int, help="With it, dropout gives the same on each run.")
    return dropout(seed(command))


@click.command()
@line_options
@any_model_option
@_allow_special
@dropout_options
def tokenize(text: tuple[str, ...], source: str | None, model: str, **options: Any) -> None:
    """Turn text into tokens."""
    tokenizer = load_any_tokenizer(model)
    names = list(tokenizer.vocab())
    if " ".join(names).split() != names:
        raise MorphPieceError(f"{model} has tokens that hold white space; use encode")
    each_line(text, source, _encoding(tokenizer, names, **options), lossless=True)


@click.command()
@line_options
@any_model_option
@_skip_special
@click.option(
    "--keep-unknown",
    is_flag=True,
    help="Pass on what is no token, such as <unk>. Each line then gives one line of valid text.",
)
def detokenize(
    text: tuple[str, ...], source: str | None, model: str, skip_special: bool, keep_unknown: bool
) -> None:
    """Turn tokens into text."""
    tokenizer = load_any_tokenizer(model)

    def spell(tokens: list[str]) -> bytes:
        if keep_unknown:
            decoded = tokenizer.detokenize(tokens, skip_special=skip_special, keep_unknown=True)
            return decoded.replace("\n", " ").encode(errors="replace")
        ids = list(map(tokenizer.token_to_id, tokens))
        return tokenizer.decode_bytes(ids, skip_special=skip_special)

    id_of = tokenizer.vocab().get if keep_unknown else tokenizer.token_to_id
    each_line(text, source, lambda parts: _decoded(tokenizer, parts, spell, id_of))


@click.command()
@line_options
@any_model_option
@_allow_special
@dropout_options
def encode(text: tuple[str, ...], source: str | None, model: str, **options: Any) -> None:
    """Turn text into ids."""
    tokenizer = load_any_tokenizer(model)
    names = list(map(str, range(tokenizer.vocab_size)))
    each_line(text, source, _encoding(tokenizer, names, **options), lossless=True)


@click.command()
@line_options
@any_model_option
@_skip_special
def decode(text: tuple[str, ...], source: str | None, model: str, skip_special: bool) -> None:
    """Turn ids into text."""
    tokenizer = load_any_tokenizer(model)

    def spell(fields: list[str]) -> bytes:
        return tokenizer.decode_bytes(list(map(_id, fields)), skip_special=skip_special)

    def convert(parts: Parts) -> Iterator[bytes]:
        return _decoded(tokenizer, (part.translate(_LIST_MARKS) for part in parts), spell, _id)

    each_line(text, source, convert)


def _encoding(
    tokenizer: AnyTokenizer, names: list[str], allow_special: bool, dropout: float, seed: int | None
) -> Convert:
    if Dropout.checked(dropout, seed) and not isinstance(tokenizer, Tokenizer):
        raise MorphPieceError("a portable tokenizer has no dropout; leave --dropout out")

    def convert(parts: Parts) -> Iterator[bytes]:
        runs: Iterable[list[int]]
        if dropout and isinstance(tokenizer, Tokenizer):  # its draws depend on all of the line
            line = whole(parts, "--dropout")
            runs = [tokenizer.encode(line, allow_special=allow_special, dropout=dropout, seed=seed)]
        elif isinstance(parts, tuple):  # a short line
            runs = [_ids(tokenizer, parts[0], allow_special)]
        else:
            runs = _id_runs(tokenizer, parts, allow_special)
        space = ""
        for run in filter(None, runs):
            yield (space + " ".join(map(names.__getitem__, run))).encode()
            space = " "

    return convert


def _id_runs(tokenizer: AnyTokenizer, parts: Parts, allow_special: bool) -> Iterator[list[int]]:
    """The ids that encoding the whole line gives, some at a time."""
    previous, size = b"", line_loop.PART_BYTES
    for part in parts:
        # Whether a space gets a token depends on the word before it, so that is encoded again.
        word = previous[max(previous.rfind(b" "), 0) :]
        done = len(_ids(tokenizer, word, allow_special)) if word else 0
        ids = _ids(tokenizer, word + part, allow_special)
        for start in range(done, len(ids), size):
            yield ids[start : start + size]
        previous = part


def _ids(tokenizer: AnyTokenizer, data: bytes, allow_special: bool) -> Any:
    if not isinstance(tokenizer, Tokenizer):
        if len(data) > _MAX_PORTABLE_BYTES:
            raise no_space_error(_MAX_PORTABLE_BYTES)
        try:
            return tokenizer.encode(data.decode(), allow_special=allow_special)
        except UnicodeDecodeError:
            raise MorphPieceError("a portable tokenizer takes only UTF-8; convert this") from None
    if len(data) < 16 * line_loop.PART_BYTES:
        return tokenizer.encode(data, allow_special=allow_special)
    # An array takes a tenth of a list's memory.
    return tokenizer.encode_batch([data], threads=1, allow_special=allow_special).ids.data


def _decoded(
    tokenizer: AnyTokenizer,
    parts: Parts,
    spell: Callable[[list[str]], bytes],
    id_of: Callable[[str], int | None],
) -> Iterator[bytes]:
    """What `spell` gives for the whole line's tokens, some at a time."""
    held: list[str] = []
    done = 0
    for part in parts:
        fields = part.decode(errors="replace").split()
        if held:
            pairs = enumerate(zip([held[-1], *fields], fields, strict=False))
            cuts = (at for at, pair in pairs if _are_apart(tokenizer, *map(id_of, pair)))
            if (cut := next(cuts, None)) is not None:
                yield spell(held := held + fields[:cut])[done:]
                # Whether a space comes next depends on the last token, so that is decoded again.
                held, fields = held[-1:], fields[cut:]
                done = len(spell(held))
            elif len(held) > _MAX_HELD_TOKENS:
                raise MorphPieceError(f"a word has over {_MAX_HELD_TOKENS:,} tokens; break it up")
        held += fields
    yield spell(held)[done:]


def _are_apart(tokenizer: AnyTokenizer, first: int | None, second: int | None) -> bool:
    """Whether no word and no character has both tokens. None is an unknown token."""
    if first is None or second is None or _INSIDE_CHARACTER(tokenizer.decode_bytes([second])):
        return False
    if not isinstance(tokenizer, Tokenizer):
        return True
    tokenizer.id_to_token(first)  # refuses an id out of range
    kinds = tokenizer._vocabulary.kinds
    return kinds[first] not in _LEANS_FORWARD and kinds[second] not in _LEANS_BACK


@lru_cache(1 << 18)
def _id(field: str) -> int:
    try:
        return int(field)
    except ValueError:
        raise MorphPieceError(f"{field!r:.40} is not an id; for tokens, use detokenize") from None
