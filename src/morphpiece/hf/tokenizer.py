"""The tokenizer class for transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from transformers import (
    AddedToken,
    AutoTokenizer,
    BatchEncoding,
    PreTrainedConfig,
    PreTrainedTokenizerBase,
)
from transformers.tokenization_utils_base import TruncationStrategy
from transformers.utils.generic import PaddingStrategy

from morphpiece.errors import MorphPieceError
from morphpiece.hf.batch import LazyEncodings, Padding, columns
from morphpiece.hf.codec import Codec
from morphpiece.hf.rows import Template, Truncation, parse_template
from morphpiece.storage.files import StrPath, replacing
from morphpiece.tokenizer import Tokenizer

# Not tokenizer.json, which transformers would hand to its Rust backend.
_FILE = "tokenizer.morphpiece"
_MODULE = "tokenization_morphpiece"
_REMOTE_CODE = '''"""For AutoTokenizer with trust_remote_code=True. It needs morphpiece[hf]."""

from morphpiece.hf import MorphPieceTokenizer as _MorphPieceTokenizer


class MorphPieceTokenizer(_MorphPieceTokenizer):
    pass
'''
_USUAL_ROLES = {
    "bos_token": "<|endoftext|>",
    "eos_token": "<|endoftext|>",
    "pad_token": "<|pad|>",
    "mask_token": "<|mask|>",
    "cls_token": "<|cls|>",
    "sep_token": "<|sep|>",
}


class MorphPieceTokenizer(PreTrainedTokenizerBase):
    """`tokenizer` is a `Tokenizer`, or its file. The templates add no special token by default.

    As everywhere in transformers, a special token's name in the text is that token, unless
    `split_special_tokens=True`.
    """

    vocab_files_names = {"vocab_file": _FILE}  # noqa: RUF012
    model_input_names = ["input_ids", "attention_mask"]  # noqa: RUF012
    is_fast = True

    def __init__(
        self,
        tokenizer: Tokenizer | StrPath | None = None,
        *,
        template: str = "$A",
        pair_template: str = "$A $B:1",
        **options: Any,
    ) -> None:
        given = options.pop("vocab_file", None) if tokenizer is None else tokenizer
        if given is None:
            raise MorphPieceError(f"there is no {_FILE}; give a Tokenizer, or a folder that has it")
        tokenizer = given if isinstance(given, Tokenizer) else Tokenizer.load(given)
        specials = tokenizer.special_tokens
        added = {
            at: AddedToken(name, special=True, normalized=False) for name, at in specials.items()
        }
        self._codec = Codec(tokenizer, added | options.pop("added_tokens_decoder", {}))
        self.template, self.pair_template = template, pair_template
        roles = {role: name for role, name in _USUAL_ROLES.items() if name in specials}
        options = {**roles, **options, "template": template, "pair_template": pair_template}
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._auto_map = {"AutoTokenizer": [f"{_MODULE}.MorphPieceTokenizer", None]}
        self._add_tokens(self.all_special_tokens, special_tokens=True)
        self._templates(add_special_tokens=True)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoTokenizer") -> None:
        """Nothing is copied on saving: `save_vocabulary` writes the few lines that are needed."""

    @property
    def tokenizer(self) -> Tokenizer:
        return self._codec.tokenizer

    @property
    def vocab_size(self) -> int:
        return self.tokenizer.vocab_size

    @property
    def added_tokens_decoder(self) -> dict[int, Any]:
        return dict(sorted(self._codec.added.items()))

    @property
    def added_tokens_encoder(self) -> dict[str, int]:
        return dict(self._codec.added_ids)

    def __len__(self) -> int:
        return max(self.vocab_size, 1 + max(self._codec.added, default=0))

    def get_added_vocab(self) -> dict[str, int]:
        return self.added_tokens_encoder

    def get_vocab(self) -> dict[str, int]:
        return self.tokenizer.vocab() | self._codec.added_ids

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return len(self._templates(add_special_tokens=True)[pair]) - 1 - pair

    def tokenize(
        self, text: str, pair: str | None = None, add_special_tokens: bool = False, **kwargs: Any
    ) -> list[str]:
        return self._encode_plus(text, pair, add_special_tokens, **kwargs).tokens()

    def convert_ids_to_tokens(self, ids: Any, skip_special_tokens: bool = False) -> Any:
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        if isinstance(ids, int):
            return self._codec.token(ids)
        skipped = {at for at, token in self._codec.added.items() if token.special}
        return [
            self._codec.token(int(at)) for at in ids if not (skip_special_tokens and at in skipped)
        ]

    def convert_tokens_to_string(self, tokens: list[str]) -> str:
        added = self._codec.added_ids
        ids = [
            added[name] if name in added else self.tokenizer.token_to_id(name) for name in tokens
        ]
        return self._codec.decode(ids, skip_special=False)

    def save_vocabulary(
        self, save_directory: str, filename_prefix: str | None = None
    ) -> tuple[str, ...]:
        vocabulary = Path(
            save_directory, f"{filename_prefix}-{_FILE}" if filename_prefix else _FILE
        )
        code = Path(save_directory, f"{_MODULE}.py")
        self.tokenizer.save(vocabulary)
        with replacing(code) as temporary:
            temporary.write_text(_REMOTE_CODE, "utf-8")
        return str(vocabulary), str(code)

    def _convert_token_to_id_with_added_voc(self, token: str) -> int | None:
        found = self._codec.added_ids.get(token)
        return self.tokenizer._vocabulary.ids_by_name.get(token) if found is None else found

    def _add_tokens(self, new_tokens: Sequence[Any], special_tokens: bool = False) -> int:
        """A token that the vocabulary has is left as it is: cutting it out would lose spaces."""
        before = len(self)
        added, known = dict(self._codec.added), self.get_vocab() if new_tokens else {}
        for token in new_tokens:
            if isinstance(token, str):
                token = AddedToken(token, normalized=False)
            token.special = token.special or special_tokens
            if token.content and token.content not in known:
                known[token.content] = max(before, 1 + max(added, default=0))
                added[known[token.content]] = token
        self._codec = Codec(self.tokenizer, added)
        return len(self) - before

    def _decode(self, token_ids: Any, skip_special_tokens: bool = False, *_: Any, **__: Any) -> str:
        """Spaces are never cleaned up, since that would break the round trip."""
        ids = [token_ids] if isinstance(token_ids, int) else list(token_ids)
        return self._codec.decode(ids, skip_special_tokens)

    def _templates(self, *, add_special_tokens: bool) -> list[Template]:
        templates = (
            parse_template(text, count, self._codec.added_ids)
            for count, text in enumerate((self.template, self.pair_template), 1)
        )
        return [
            [piece for piece in template if add_special_tokens or piece.sequence is not None]
            for template in templates
        ]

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
        if options.get("sanitize_control_tokens"):
            raise MorphPieceError("sanitize_control_tokens is not supported; leave it off")
        is_batch, examples = _examples(text, text_pair, bool(options.get("is_split_into_words")))
        overflow = bool(options.get("return_overflowing_tokens"))
        truncation = None
        if truncation_strategy != TruncationStrategy.DO_NOT_TRUNCATE and max_length is not None:
            stride = options.get("stride") or 0
            side = self.truncation_side
            truncation = Truncation(truncation_strategy.value, max_length, stride, side, overflow)
        padding = None
        if padding_strategy != PaddingStrategy.DO_NOT_PAD:
            padding = Padding(
                self.pad_token_id,
                max_length if padding_strategy == PaddingStrategy.MAX_LENGTH else None,
                options.get("pad_to_multiple_of") or 1,
                options.get("padding_side") or self.padding_side,
            )
        split_special = options.get("split_special_tokens")
        rows = LazyEncodings(
            self._codec,
            examples,
            self._templates(add_special_tokens=add_special_tokens),
            truncation,
            padding,
            self.split_special_tokens if split_special is None else split_special,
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
        return BatchEncoding(data, cast(Any, rows), tensor_type=tensors, n_sequences=sequences)


def _examples(text: Any, text_pair: Any, in_words: bool) -> tuple[bool, list[Sequence[Any]]]:
    """Whether this is a batch, and the one or two texts of each of its examples."""

    def is_text(value: Any) -> bool:
        if in_words:
            return not isinstance(value, str) and all(isinstance(word, str) for word in value)
        return isinstance(value, str)

    try:
        if is_text(text):
            examples: list[Sequence[Any]] = [(text,) if text_pair is None else (text, text_pair)]
        elif text_pair is None:
            examples = [(each,) if is_text(each) else tuple(each) for each in text]
        else:
            examples = [] if is_text(text_pair) else list(zip(text, text_pair, strict=True))
        fit = (len(each) in (1, 2) and is_text(each[0]) and is_text(each[-1]) for each in examples)
        if all(fit) and (examples or not len(text)):
            return not is_text(text), examples
    except (TypeError, ValueError):
        pass
    kind = "list of words" if in_words else "str"
    raise MorphPieceError(f"give a {kind}, or a batch of them; pairs need as many on each side")


class _NoModel(PreTrainedConfig):
    """AutoTokenizer registers a class only beside a model's configuration."""

    model_type = "morphpiece"


AutoTokenizer.register(_NoModel, MorphPieceTokenizer, exist_ok=True)
