"""Running llama.cpp's converter on a model that has a portable tokenizer.

The converter knows a pattern only by a hash of the ids that it gives, so it refuses every new
vocabulary. This tells it the pattern's name, and leaves all else to it.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from morphpiece.errors import MorphPieceError
from morphpiece.io.files import StrPath, reading, replacing
from morphpiece.portable.folder import CONFIG, TOKENIZER
from morphpiece.portable.patterns import PATTERNS
from morphpiece.portable.tokenizer import PortableTokenizer

CONVERTER = "convert_hf_to_gguf.py"

_PROGRAM = """
import pathlib, runpy, sys
name, *sys.argv = sys.argv[1:]
sys.path.insert(0, str(pathlib.Path(sys.argv[0]).parent))
converter = runpy.run_path(sys.argv[0])
for model in converter["ModelBase"].__subclasses__():
    model.get_vocab_base_pre = lambda self, tokenizer: name
converter["main"]()
"""


def convert(model: StrPath, llama_cpp: StrPath, output: StrPath, options: Sequence[str]) -> None:
    """`llama_cpp` is its source folder or the converter, which gets `options` as they are."""
    converter = Path(llama_cpp, CONVERTER) if Path(llama_cpp).is_dir() else Path(llama_cpp)
    if not converter.is_file():
        raise MorphPieceError(f"there is no {converter}; give the folder of llama.cpp's source")
    if not Path(model, "config.json").is_file():
        raise MorphPieceError(f"{model} has no config.json; give the folder of a saved model")
    name = _pattern_name(Path(model, TOKENIZER))
    # llama.cpp would take an ordinary token for the end, and generation would never stop there.
    if not PortableTokenizer.load(model).info()["eos_token"]:
        raise MorphPieceError(
            f"the tokenizer in {model} has no eos_token; name the token that ends a text in its "
            f"{CONFIG}, as `distil --eos-token` does"
        )
    with replacing(output) as temporary:
        arguments = [name, converter.resolve(), model, *options, "--outfile", temporary]
        if subprocess.run([sys.executable, "-P", "-c", _PROGRAM, *arguments]).returncode:
            raise MorphPieceError(f"{converter} failed; its own message is above")
        if not temporary.stat().st_size:
            raise MorphPieceError(f"{converter} did not write one file with {' '.join(options)}")


def _pattern_name(path: Path) -> str:
    if not path.is_file():
        raise MorphPieceError(
            f"{path.parent} has no {TOKENIZER}; copy the files of its portable tokenizer there"
        )
    names = {pattern.expression: pattern.llama_cpp_name for pattern in PATTERNS}
    try:
        with reading(path):
            stored = json.loads(path.read_bytes())
        if stored["normalizer"] is None:
            return names[stored["pre_tokenizer"]["pretokenizers"][0]["pattern"]["Regex"]]
    except MorphPieceError:
        raise
    except (ValueError, LookupError, TypeError):
        pass
    raise MorphPieceError(
        f"{path} is not as `distil` writes it; copy the files of the portable tokenizer there again"
    )
