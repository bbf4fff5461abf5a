"""The files that lead transformers' `AutoTokenizer` to a tokenizer. No transformers is needed."""

import json

CODE_FILE = "tokenization_morphpiece.py"
CODE = b'''"""For AutoTokenizer with trust_remote_code=True. It needs morphpiece[hf]."""

from morphpiece.hf import MorphPieceTokenizer as _MorphPieceTokenizer


class MorphPieceTokenizer(_MorphPieceTokenizer):
    pass
'''
AUTO_MAP = {"AutoTokenizer": ["tokenization_morphpiece.MorphPieceTokenizer", None]}


def auto_tokenizer_files(end_of_text: str) -> dict[str, bytes]:
    """The files beside the tokenizer's own, by name. `end_of_text` stands between documents."""
    config = {
        "auto_map": AUTO_MAP,
        "bos_token": end_of_text,
        "eos_token": end_of_text,
        "tokenizer_class": "MorphPieceTokenizer",
    }
    return {"tokenizer_config.json": f"{json.dumps(config, indent=2)}\n".encode(), CODE_FILE: CODE}
