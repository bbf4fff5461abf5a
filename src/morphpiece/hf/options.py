"""Which options and attributes of a fast tokenizer this one lacks, and what to do instead."""

import warnings
from collections.abc import Collection, Mapping
from typing import Any

from morphpiece.errors import MorphPieceError

_NORMALIZE = "train a Tokenizer with normalize= instead"
_VOCABULARY = "give a Tokenizer, its file or a bundled name"
_PER_CALL = "give padding and truncation to each call"
_PORTABLE = "for a program that needs the tokenizers library, make one with `morphpiece distil`"

# Each of these changes what a fast tokenizer does, unless it is off.
_REFUSED = {
    "add_prefix_space": "leave it off, as a first word has the same ids as one after a space",
    "sanitize_control_tokens": "apply_chat_template keeps messages as text without it",
    "post_processor": "give template and pair_template",
    "fix_mistral_regex": "leave it off",
    **dict.fromkeys(("do_lower_case", "strip_accents", "tokenize_chinese_chars"), _NORMALIZE),
    **dict.fromkeys(("tokenizer_padding", "tokenizer_truncation"), _PER_CALL),
    **dict.fromkeys(
        "tokenizer_object tokenizer_file gguf_file vocab merges merges_file".split(), _VOCABULARY
    ),
}
# These always have one value here.
_FIXED = {"trim_offsets": True, "errors": "replace"}
# Programs pass these to turn off what is never done here.
_ALWAYS_OFF = ("spaces_between_special_tokens", "legacy", "from_slow", "mistral_format")

MISSING_ATTRIBUTES = {
    "backend_tokenizer": _PORTABLE,
    "_tokenizer": _PORTABLE,
    "decoder": "call decode",
    "model": "the attribute `tokenizer` is the Tokenizer",
    "train_new_from_iterator": "call Tokenizer.train",
    "set_truncation_and_padding": _PER_CALL,
    "update_post_processor": "set add_bos_token, add_eos_token or template",
}

FORCE_CLEAN_UP = "clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output"
DECODE_OPTIONS = frozenset({"use_source_tokenizer"})
CALL_OPTIONS = frozenset(
    """stride is_split_into_words pad_to_multiple_of padding_side return_tensors return_length
    return_token_type_ids return_attention_mask return_overflowing_tokens return_offsets_mapping
    return_special_tokens_mask split_special_tokens verbose for_assistant_mask quoting
    dropout seed""".split()
)
_LOAD_OPTIONS = frozenset(
    f"""template pair_template vocab_file added_tokens_decoder model_max_length max_len verbose
    padding_side truncation_side model_input_names split_special_tokens chat_template
    chat_control_tokens response_template response_schema extra_special_tokens processor_class
    additional_special_tokens model_specific_special_tokens clean_up_tokenization_spaces
    {FORCE_CLEAN_UP} name_or_path cache_dir force_download local_files_only token revision proxies
    subfolder trust_remote_code code_revision use_fast sanitize_control_tokens
    dropout seed""".split()
)


def check_options(options: Mapping[str, Any], known: Collection[str]) -> None:
    """Refuse what a fast tokenizer would obey, and warn of what it would pass over in silence."""
    for name, value in options.items():
        if name in known or name.startswith("_") or (name in _ALWAYS_OFF and not value):
            continue
        if name in _FIXED:
            if value != _FIXED[name]:
                raise MorphPieceError(f"{name}={value!r} is not supported; give {_FIXED[name]!r}")
        elif name in _REFUSED:
            if value:
                raise MorphPieceError(f"{name} is not supported; {_REFUSED[name]}")
        elif value is not None:
            warnings.warn(f"MorphPieceTokenizer has no option {name}; leave it out", stacklevel=4)


def checked_side(name: str, side: str) -> str:
    if side not in ("left", "right"):
        raise MorphPieceError(f"{name} is {side!r}; give 'left' or 'right'")
    return side


def declared_tokens(options: Mapping[str, Any]) -> list[str]:
    """The special tokens that options name, alone, in a list or in a dict."""
    tokens: list[Any] = []
    for name, value in options.items():
        if name.endswith(("_token", "_special_tokens")):
            some = list(value.values()) if isinstance(value, dict) else value
            tokens += some if isinstance(some, list | tuple) else [some]
    return list(map(str, tokens))


def check_load_options(options: Mapping[str, Any]) -> None:
    """Any name that ends in `_token` declares one. `pipeline` passes the model's options too."""
    known = {*_LOAD_OPTIONS, *(name for name in options if name.endswith("_token"))}
    if "_from_pipeline" in options:
        known |= options.keys() - _REFUSED.keys() - _FIXED.keys()
    check_options(options, known)
