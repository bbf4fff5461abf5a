"""The files of a portable tokenizer, in the formats of tokenizers, transformers and tiktoken."""

import json
from base64 import b64encode
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath
from morphpiece.portable.patterns import Pattern

FILES = TOKENIZER, CONFIG, TIKTOKEN = (
    "tokenizer.json",
    "tokenizer_config.json",
    "tokenizer.tiktoken",
)
TEMPLATE = "chat_template.jinja"
"""Where transformers puts the chat template when it saves a folder."""

# GPT-2's way to print bytes: a visible one is its Latin-1 character, and the rest follow U+00FF.
_INVISIBLE = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_PRINTED = {byte: chr(0x100 + at) for at, byte in enumerate(_INVISIBLE)}
_ALPHABET = frozenset(bytes(range(256)).decode("latin-1").translate(_PRINTED))
_UNPRINTED = {ord(character): byte for byte, character in _PRINTED.items()}
_BYTE_LEVEL = {
    "type": "ByteLevel",
    "add_prefix_space": False,
    "trim_offsets": False,
    "use_regex": False,
}
_ROLES = {
    "bos_token": "<|endoftext|>",
    "eos_token": "<|endoftext|>",
    "pad_token": "<|pad|>",
    "mask_token": "<|mask|>",
}


def folder_files(
    tokens: Sequence[bytes],
    merges: Iterable[tuple[int, int]],
    special_tokens: Sequence[str],
    pattern: Pattern,
) -> dict[str, bytes]:
    """The special tokens take the last ids, so that every other id is also tiktoken's rank."""
    names = [token.decode("latin-1").translate(_PRINTED) for token in tokens]
    ids = {name: at for at, name in enumerate(names)}
    check_special_tokens(special_tokens, ids)
    split = {"pattern": {"Regex": pattern.expression}, "behavior": "Isolated", "invert": False}
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [
            {"id": at, "content": name, **plain, "special": True}
            for at, name in enumerate(special_tokens, len(tokens))
        ],
        "normalizer": None,
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "Split", **split}, _BYTE_LEVEL],
        },
        "post_processor": _BYTE_LEVEL,
        "decoder": _BYTE_LEVEL,
        "model": {
            "type": "BPE",
            "dropout": None,
            "unk_token": None,
            "continuing_subword_prefix": None,
            "end_of_word_suffix": None,
            "fuse_unk": False,
            "byte_fallback": False,
            "ignore_merges": True,
            "vocab": ids,
            "merges": [[names[left], names[right]] for left, right in merges],
        },
    }
    return {
        TOKENIZER: json.dumps(tokenizer, ensure_ascii=False).encode(),
        CONFIG: (json.dumps(_config(special_tokens), indent=2) + "\n").encode(),
        TIKTOKEN: b"".join(b"%s %d\n" % (b64encode(token), at) for at, token in enumerate(tokens)),
    }


def token_bytes(name: str) -> bytes:
    """An added token may be written in other characters than bytes are, and is then its text."""
    is_printed = _ALPHABET.issuperset(name)
    return name.translate(_UNPRINTED).encode("latin-1") if is_printed else name.encode()


def stored_config(files: Mapping[str, bytes], name: StrPath) -> dict[str, Any]:
    try:
        return {**json.loads(files.get(CONFIG, b"{}"))}
    except (ValueError, TypeError, RecursionError):
        raise MorphPieceError(f"the {CONFIG} of {name} is damaged; distil it again") from None


def check_special_tokens(names: Iterable[str], taken: Container[str] = _ALPHABET) -> None:
    for name in names:
        if name in taken:
            raise MorphPieceError(
                f"the special token {name!r} is also an ordinary token; rename it, as in <|{name}|>"
            )
        if not name.isascii() and set(name) <= _ALPHABET:
            raise MorphPieceError(
                f"a byte-level decoder would garble the special token {name!r}; write it in ASCII"
            )


def _config(special_tokens: Sequence[str]) -> dict[str, Any]:
    roles = {role: name for role, name in _ROLES.items() if name in special_tokens}
    # Without a start and an end of its own, llama.cpp takes id 11 for them.
    for role, usual in (("bos_token", "<s>"), ("eos_token", "</s>")):
        if special_tokens and role not in roles:
            roles[role] = usual if usual in special_tokens else special_tokens[0]
    return {
        "tokenizer_class": "PreTrainedTokenizerFast",
        **roles,
        "add_bos_token": False,
        "add_eos_token": False,
        "clean_up_tokenization_spaces": False,  # JavaScript's decoder drops spaces by default
        "model_input_names": ["input_ids", "attention_mask"],
    }
