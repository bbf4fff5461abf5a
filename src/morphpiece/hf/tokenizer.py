"""The tokenizer class for transformers."""

import copy
import inspect
from collections.abc import Sequence
from functools import wraps
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, cast

from transformers import (
    AddedToken,
    AutoTokenizer,
    BatchEncoding,
    PreTrainedConfig,
    PreTrainedTokenizer,
    PreTrainedTokenizerBase,
)
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils import logging
from transformers.utils.generic import PaddingStrategy, to_py_obj

from morphpiece.core.dropout import Dropout
from morphpiece.errors import MorphPieceError
from morphpiece.hf.batch import LazyEncodings, Padding, columns, examples_of
from morphpiece.hf.chat import EncodingForMask, apply_template
from morphpiece.hf.codec import Codec, text_after
from morphpiece.hf.options import (
    CALL_OPTIONS,
    DECODE_OPTIONS,
    FORCE_CLEAN_UP,
    MISSING_ATTRIBUTES,
    check_load_options,
    check_options,
    checked_side,
    declared_tokens,
)
from morphpiece.hf.rows import Truncation
from morphpiece.hf.servers import check_server, refuse_token_by_token
from morphpiece.hf.templates import Templated
from morphpiece.io.auto_tokenizer import AUTO_MAP, CODE, CODE_FILE
from morphpiece.io.files import StrPath, write_files
from morphpiece.load import TOKENIZER_FILE, find, model_file
from morphpiece.tokenizer import Tokenizer

_USUAL_ROLES = {
    "bos_token": "<|endoftext|>",
    "eos_token": "<|endoftext|>",
    "pad_token": "<|pad|>",
    "mask_token": "<|mask|>",
    "cls_token": "<|cls|>",
    "sep_token": "<|sep|>",
}
_logger: Any = logging.get_logger("transformers.morphpiece")


class MorphPieceTokenizer(Templated, PreTrainedTokenizer):
    """`tokenizer` is a `Tokenizer`, its file or a bundled name.

    The templates add no special token by default. As everywhere in transformers, a special token's
    name in the text is that token, unless `split_special_tokens=True`.
    """

    vocab_files_names = {"vocab_file": TOKENIZER_FILE}  # noqa: RUF012
    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    is_fast = True
    add_prefix_space = False
    can_save_slow_tokenizer = True
    # For the calls that give none. A saved folder does not keep them, as it is for serving too.
    dropout: float = 0.0
    seed: int | None = None

    def __init__(
        self,
        tokenizer: Tokenizer | StrPath | None = None,
        *,
        template: str = "$A",
        pair_template: str = "$A $B:1",
        **options: Any,
    ) -> None:
        # What a folder holds is never refused, and gives the ids that it gave when it was saved.
        asked = options.pop("_asked", None)
        if asked is None:
            check_load_options(options)
            asked = declared_tokens(options)
        self.dropout, self.seed = options.pop("dropout", None) or 0.0, options.pop("seed", None)
        Dropout.checked(self.dropout, self.seed)
        vocab_file = options.pop("vocab_file", None)
        tokenizer = _loaded(vocab_file if tokenizer is None else tokenizer)
        specials = tokenizer.special_tokens
        added = {at: _added_token(name, special=True) for name, at in specials.items()}
        self._codec = Codec(tokenizer, added | options.pop("added_tokens_decoder", {}))
        self.template, self.pair_template = template, pair_template
        edges = {key: options.pop(key, None) for key in ("add_bos_token", "add_eos_token")}
        roles = {role: name for role, name in _USUAL_ROLES.items() if name in specials}
        options = {**roles, **options, "template": template, "pair_template": pair_template}
        # PreTrainedTokenizer is a base because programs check for it. Its own state is not used.
        PreTrainedTokenizerBase.__init__(self, **options)
        self._auto_map = copy.deepcopy(AUTO_MAP)
        self._add_declared_tokens(asked)
        self._templates(add_special_tokens=True)
        for key, wanted in edges.items():
            if wanted is not None:
                setattr(self, key, wanted)
        check_server(self)

    @classmethod
    def from_pretrained(
        cls, pretrained_model_name_or_path: StrPath, *inputs: Any, **options: Any
    ) -> Any:
        """Load a saved folder, a repository on the Hub, a tokenizer's file or a bundled name."""
        check_load_options(options)
        source = pretrained_model_name_or_path
        found = find(source, portable=False)
        if found.build or found.kind == "portable":  # any other name may be one on the Hub
            source = model_file(source)
        return super().from_pretrained(source, *inputs, _asked=declared_tokens(options), **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoTokenizer") -> None:
        """Nothing is copied on saving: `save_vocabulary` writes the few lines that are needed."""

    def __getattr__(self, name: str) -> Any:
        if name in MISSING_ATTRIBUTES:
            raise AttributeError(f"MorphPieceTokenizer has no {name}; {MISSING_ATTRIBUTES[name]}")
        return super().__getattr__(name)  # type: ignore[no-untyped-call]

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)  # type: ignore[no-untyped-call]
        if name.removesuffix("_id") in self.SPECIAL_TOKENS_ATTRIBUTES:
            self._find_mask()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._find_mask()
        check_server(self)

    def __len__(self) -> int:
        return len(self._codec)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._codec.tokenizer

    @property
    def vocab_size(self) -> int:
        return self.tokenizer.vocab_size

    @property
    def vocab(self) -> dict[str, int]:
        return self.get_vocab()

    @property  # type: ignore[misc]
    def added_tokens_decoder(self) -> dict[int, Any]:
        return dict(sorted(self._codec.added.items()))

    @property
    def added_tokens_encoder(self) -> dict[str, int]:
        return {token.content: at for at, token in self.added_tokens_decoder.items()}

    _added_tokens_decoder, _added_tokens_encoder = added_tokens_decoder, added_tokens_encoder

    def get_added_vocab(self) -> dict[str, int]:
        return self.added_tokens_encoder

    def get_vocab(self) -> dict[str, int]:
        return self._codec.vocab()

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **kwargs: Any
    ) -> list[str]:
        return self._encode_plus(text, pair, add_special_tokens, **kwargs).tokens()

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, int):
            return self._codec.token(ids)
        skipped = set()
        if skip_special_tokens:
            skipped = {at for at, token in self._codec.added.items() if token.special}
            skipped.update(self.all_special_ids)
        return [self._codec.token(at) for at in map(int, ids) if at not in skipped]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        """A string that is no token stands for itself."""
        refuse_token_by_token()
        found = [(self._codec.token_id(token), token) for token in tokens]
        text = ""
        for is_text, run in groupby(found, lambda each: each[0] is None):
            ids, names = zip(*run, strict=True)
            text += "".join(names) if is_text else self._codec.decode(list(ids), False)
        return text

    @wraps(PreTrainedTokenizerBase.apply_chat_template)
    def apply_chat_template(self, *args: Any, **kwargs: Any) -> Any:
        stock = super().apply_chat_template
        named = dict(zip(inspect.signature(stock).parameters, args, strict=False))
        return apply_template(stock, self, dict(**named, **kwargs))

    def parse_response(self, response: Any, *args: Any, **kwargs: Any) -> Any:
        """Ids are parsed as their text, since transformers reads ids only with `tokenizers`."""
        response, prefix = to_py_obj(response), to_py_obj(kwargs.get("prefix"))
        if _holds(response, int):
            response = text_after(
                self._codec, prefix if _holds(prefix, int) else [], response, False
            )
        elif _holds(response, list):
            response = self.decode(response)
        return super().parse_response(response, *args, **kwargs)

    def save_pretrained(self, save_directory: StrPath, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("save_format") not in (None, "hf"):
            raise MorphPieceError(
                f"save_format={kwargs['save_format']!r} is not supported; give 'hf'"
            )
        kwargs.pop("save_format", None)
        return super().save_pretrained(save_directory, *args, **kwargs)

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        name = f"{filename_prefix}-{TOKENIZER_FILE}" if filename_prefix else TOKENIZER_FILE
        vocabulary, code = Path(save_directory, name), Path(save_directory, CODE_FILE)
        write_files(vocabulary.parent, {name: self.tokenizer._data, CODE_FILE: CODE})
        return str(vocabulary), str(code)

    def _save_pretrained(
        self,
        save_directory: StrPath,
        file_names: tuple[str, ...],
        legacy_format: bool | None = None,
        filename_prefix: str | None = None,
    ) -> tuple[str, ...]:
        """There is one format, as for a fast tokenizer. Only the files that exist are named."""
        files = super()._save_pretrained(save_directory, file_names, None, filename_prefix)
        return tuple(file for file in files if Path(file).exists())

    def _convert_id_to_token(self, index: int) -> Any:
        return self._codec.token(int(index))

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        found = self._codec.token_id(token)
        return self._codec.token_id(self.unk_token) if found is None and self.unk_token else found

    _convert_token_to_id = _convert_token_to_id_with_added_voc

    def _add_tokens(self, new_tokens: Sequence[Any], special_tokens: bool = False) -> int:
        before = len(self)
        tokens = [_added_token(token, special=special_tokens) for token in new_tokens]
        self._codec = self._codec.with_tokens(tokens)
        self._find_mask()
        return len(self) - before

    def _add_declared_tokens(self, asked: list[str]) -> None:
        """Add the special tokens. One that a folder has under a marker's id keeps that id."""
        declared = filter(None, [*self._special_tokens_map.values(), *self._extra_special_tokens])
        codec, tokens = self._codec, []
        for token in declared:
            at = codec.token_id(str(token))
            if at in codec.added and isinstance(token, str):
                token = codec.added[at]
            if str(token) in asked or at is None or codec.decode([at], False) == str(token):
                tokens.append(token)
        self._add_tokens(tokens, special_tokens=True)

    def _find_mask(self) -> None:
        """A token that also ends or pads a text does not stand for a word."""
        roles = self.special_tokens_map
        mask = roles.pop("mask_token", None)
        mask = None if mask in roles.values() else mask
        if mask != self._codec.mask:
            self._codec = Codec(self.tokenizer, self._codec.added, mask)

    def _decode(
        self,
        token_ids: Any,
        skip_special_tokens: bool = False,
        clean_up_tokenization_spaces: bool | None = None,
        **options: Any,
    ) -> str:
        if options:
            check_options(options, DECODE_OPTIONS)
        ids = token_ids["input_ids"] if isinstance(token_ids, dict) else token_ids
        text = self._codec.decode([ids] if isinstance(ids, int) else list(ids), skip_special_tokens)
        clean_up = clean_up_tokenization_spaces
        if self.clean_up_tokenization_spaces if clean_up is None else clean_up:
            if getattr(self, FORCE_CLEAN_UP, False):
                return str(self.clean_up_tokenization(text))
            _logger.warning_once("Spaces are not cleaned up, since that would change the text.")
        return text

    def _encode_plus(  # type: ignore[override]
        self,
        text: Any,
        text_pair: Any = None,
        add_special_tokens: bool = True,
        padding_strategy: PaddingStrategy = PaddingStrategy.DO_NOT_PAD,
        truncation_strategy: TruncationStrategy = TruncationStrategy.DO_NOT_TRUNCATE,
        max_length: int | None = None,
        **options: Any,
    ) -> BatchEncoding:
        check_options(options, CALL_OPTIONS)
        if quoting := options.get("quoting"):
            text = quoting.restored(text)
        is_batch, examples = examples_of(text, text_pair, bool(options.get("is_split_into_words")))
        overflow = bool(options.get("return_overflowing_tokens"))
        truncation = None
        if truncation_strategy != TruncationStrategy.DO_NOT_TRUNCATE and max_length is not None:
            stride = options.get("stride") or 0
            side = checked_side("truncation_side", self.truncation_side)
            truncation = Truncation(truncation_strategy.value, max_length, stride, side, overflow)
        padding = None
        if padding_strategy != PaddingStrategy.DO_NOT_PAD:
            padding = Padding(
                self.pad_token_id,
                max_length if padding_strategy == PaddingStrategy.MAX_LENGTH else None,
                options.get("pad_to_multiple_of") or 1,
                checked_side("padding_side", options.get("padding_side") or self.padding_side),
            )
        split_special = options.get("split_special_tokens")
        rows = LazyEncodings(
            self._codec,
            examples,
            self._templates(add_special_tokens=add_special_tokens),
            truncation,
            padding,
            self.split_special_tokens if split_special is None else split_special,
            {
                "dropout": options.get("dropout", self.dropout),
                "seed": options.get("seed", self.seed),
            },
        )
        data = columns(rows, self.model_input_names, options)
        longest: list[int] = max(data["input_ids"], key=len, default=[])
        self._eventual_warn_about_too_long_sequence(
            longest, max_length, options.get("verbose", True)
        )
        tensors = options.get("return_tensors")
        if not (is_batch or tensors or overflow):
            data = {key: column if key == "length" else column[0] for key, column in data.items()}
        sequences = len(examples[0]) if examples else None
        result = EncodingForMask if options.get("for_assistant_mask") else BatchEncoding
        return result(data, cast(Any, rows), tensor_type=tensors, n_sequences=sequences)


def _loaded(given: Tokenizer | StrPath | None) -> Tokenizer:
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
    if (file := model_file(given)) == Path(given, TOKENIZER_FILE):
        raise MorphPieceError(f"{given} is a folder; load it with from_pretrained")
    return Tokenizer.load(file)


def _added_token(given: Any, *, special: bool) -> Any:
    if not isinstance(given, str | AddedToken):
        raise TypeError(f"a token to add is a str or an AddedToken, not {type(given).__name__}")
    token = (
        AddedToken(given, normalized=not special) if isinstance(given, str) else copy.copy(given)
    )
    token.special = token.special or special
    return token


def _holds(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], kind)


class _NoModel(PreTrainedConfig):
    """AutoTokenizer registers a class only beside a model's configuration."""

    model_type = "morphpiece"


AutoTokenizer.register(_NoModel, MorphPieceTokenizer, exist_ok=True)
