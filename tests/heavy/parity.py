"""Holding our class to a byte-level fast tokenizer, wherever ids are not the point."""

from collections.abc import Mapping

import transformers
from byte_level import byte_level
from transformers import AddedToken, AutoTokenizer

from morphpiece.hf import MorphPieceTokenizer

IS_5_0 = transformers.__version__.startswith("5.0.")
SHORT, LONG = "the cat", "dog rain coat boat book home walk"
PROSE = "Unhappy farmers didn't meet  12 naïve cats,\n\n\t(well-known) 中文 🙂 ."
CHAT = (
    "{% for m in messages %}{{ m.role }}<|sep|>{% if m.role == 'bot' %}"
    "{% generation %}{{ m.content }}{% endgeneration %}{% else %}{{ m.content }}{% endif %}"
    "{{ eos_token }}{% endfor %}{% if add_generation_prompt %}bot<|sep|>{% endif %}"
)
TALK = [{"role": "man", "content": SHORT}, {"role": "bot", "content": "yes no"}]
COLUMNS = {
    f"return_{name}": True
    for name in ("token_type_ids", "special_tokens_mask", "offsets_mapping", "length")
}


def pair_of(tokenizer, **options):
    return MorphPieceTokenizer(tokenizer, **options), byte_level(
        tokenizer.special_tokens, **options
    )


def texts(tok, ids):
    """Ids, in any nesting, as the text of each without its space."""
    ids = ids.tolist() if hasattr(ids, "tolist") else ids
    return [texts(tok, each) for each in ids] if isinstance(ids, list) else tok.decode(ids).strip()


def plain(tok, value):
    """A result, with all that depends on the vocabulary taken out."""
    if isinstance(value, Mapping):
        is_ids = {"input_ids", "labels"}.__contains__
        return {
            key: (type(each), texts(tok, each)) if is_ids(key) else plain(tok, each)
            for key, each in value.items()
        }
    if hasattr(value, "tolist"):
        return str(value.dtype), plain(tok, value.tolist())
    if isinstance(value, list | tuple):
        return [plain(tok, each) for each in value]
    if isinstance(value, AddedToken):
        return value.__getstate__()
    if hasattr(value, "type_ids"):
        fields = "type_ids attention_mask special_tokens_mask offsets word_ids sequence_ids".split()
        return texts(tok, value.ids), {field: getattr(value, field) for field in fields}
    return value


def outcome(tok, action):
    try:
        return plain(tok, action(tok))
    except Exception:
        return "refused"


def assert_same(both, action):
    ours, theirs = both
    assert plain(ours, action(ours)) == plain(theirs, action(theirs))


def reloaded(tok, folder, **options):
    tok.save_pretrained(folder / type(tok).__name__)
    return AutoTokenizer.from_pretrained(folder / type(tok).__name__, **options)
