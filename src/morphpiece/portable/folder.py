"""The files of a portable tokenizer, in the formats of tokenizers, transformers and tiktoken."""

import json
import re
from base64 import b64encode
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import OutputFolder, StrPath, reading
from morphpiece.portable.patterns import Pattern

FILES = TOKENIZER, CONFIG, TIKTOKEN, CODE, TEMPLATE = (
    "tokenizer.json",
    "tokenizer_config.json",
    "tokenizer.tiktoken",
    "tokenization_portable.py",
    "chat_template.jinja",  # only transformers writes this, when it saves a folder
)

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
_USUAL_NAMES = {
    "bos_token": ("<|endoftext|>", "<s>"),
    "eos_token": ("<|endoftext|>", "</s>"),
    "pad_token": ("<|pad|>",),
    "mask_token": ("<|mask|>",),
}
_SETTINGS = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "add_bos_token": False,
    "add_eos_token": False,
    "clean_up_tokenization_spaces": False,  # JavaScript's decoder drops spaces by default
    "model_input_names": ["input_ids", "attention_mask"],
}
# Beside some models, such as qwen2, AutoTokenizer takes the model's own class and pattern, unless
# there is an auto_map. It runs the code only with trust_remote_code=True. The subclass has its
# parent's name, so that a folder that it saves still loads with no remote code.
_AUTO_MAP = {"AutoTokenizer": [None, "tokenization_portable.PreTrainedTokenizerFast"]}
_CODE = b'''"""The stock tokenizer. Only trust_remote_code=True reads this file."""

import transformers


class PreTrainedTokenizerFast(transformers.PreTrainedTokenizerFast):
    pass
'''
_MADE_WITH_A_TOKENIZER = ("config.json", "manifest.json")  # a model's, and that of shards


def folder_files(
    tokens: Sequence[bytes],
    merges: Iterable[tuple[int, int]],
    special_tokens: Sequence[str],
    pattern: Pattern,
    config: Mapping[str, Any],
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
        CONFIG: config_file(config),
        TIKTOKEN: _ranks(tokens),
        CODE: _CODE,
    }


def tokenizer_config(
    special_tokens: Sequence[str], roles: Mapping[str, str | None], chat_template: str | None
) -> dict[str, Any]:
    """A role that is None goes to a token with the usual name for it, or else to none."""
    named = {role: name for role, name in roles.items() if name is not None}
    for role, name in named.items():
        if name not in special_tokens:
            raise MorphPieceError(f"{role} is {name!r}; list it among the special tokens too")
    config = {**_SETTINGS, "auto_map": _AUTO_MAP, **_usual_roles(special_tokens), **named}
    if chat_template is None:
        return config
    is_jinja = isinstance(chat_template, str) and re.search(r"\{[{%]", chat_template)
    if not is_jinja or re.match(r'\s*\{\s*"', chat_template):  # a JSON file that holds one
        raise MorphPieceError(
            f"the chat template {chat_template!r:.40} is no Jinja; give the template's own text"
        )
    return config | {"chat_template": chat_template}


def config_file(config: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(config, indent=2)}\n".encode()


def output_folder(folder: StrPath, tokenizer: bytes | None = None) -> OutputFolder:
    """Where to save a tokenizer.json. One that a model or shards were made with must stay."""
    with reading(folder) as path:
        users = [name for name in _MADE_WITH_A_TOKENIZER if (path / name).exists()]
        if users and (path / TOKENIZER).exists() and (path / TOKENIZER).read_bytes() != tokenizer:
            raise MorphPieceError(
                f"cannot write {folder}: its {users[0]} belongs with the tokenizer that is there; "
                "choose another folder"
            )
    return OutputFolder(path, FILES, _is_unrecorded_output)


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


def _usual_roles(special_tokens: Container[str]) -> dict[str, str]:
    return {
        role: found[0]
        for role, names in _USUAL_NAMES.items()
        if (found := [name for name in names if name in special_tokens])
    }


def _ranks(tokens: Iterable[bytes]) -> bytes:
    return b"".join(b"%s %d\n" % (b64encode(token), at) for at, token in enumerate(tokens))


def _is_unrecorded_output(path: Path) -> bool:
    """Folders without a record gave the roles that no name claimed to their first special token."""
    try:
        stored = json.loads(path.with_name(TOKENIZER).read_bytes())
        if path.name == CONFIG:
            specials = [token["content"] for token in stored["added_tokens"]]
            ends = {role: first for first in specials[:1] for role in ("bos_token", "eos_token")}
            return bool(json.loads(path.read_bytes()) == _SETTINGS | ends | _usual_roles(specials))
        ranks = _ranks(map(token_bytes, stored["model"]["vocab"]))
        return path.name in (TOKENIZER, TIKTOKEN) and path.with_name(TIKTOKEN).read_bytes() == ranks
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False
