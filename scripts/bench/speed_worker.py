"""One timing of one library, in a process of its own: speed_worker.py LIBRARY MODEL TASK [TEXTS].

It runs in the peers' environment too, and imports nothing ahead of the library under test.
"""

import sys
import time

TYPE_CHECKING = False  # importing typing would spare the library that work
if TYPE_CHECKING:
    from collections.abc import Callable

STARTED = time.perf_counter()

_DOCUMENTS_IN_A_CALL = 500
_GPT2_PATTERN = (
    r"""'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"""
)


class Library:
    """Each library's fastest calls."""

    batch: "Callable[[list[str]], object]"

    def __init__(self, name: str, model: str, threads: int) -> None:
        library = __import__(name)
        if name == "morphpiece":
            self.one = library.Tokenizer.from_pretrained(model)
            self.batch = lambda texts: self.one.encode_batch(texts, threads=threads)
            self.encode = self.one.encode
        elif name == "gigatoken":
            self.one = library.Tokenizer(model)
            self.batch = lambda texts: self.one.encode_batch(texts, parallel=False)
            self.encode = self.one.encode
        elif name == "tokenizers":
            self.one = library.Tokenizer.from_file(model).compile()
            self.batch = lambda texts: self.one.encode_batch(texts)
            self.encode = self.one.encode
        else:
            self.one = library.Encoding(
                "gpt2", pat_str=_GPT2_PATTERN, mergeable_ranks=_ranks(model), special_tokens={}
            )
            self.batch = lambda texts: [self.one.encode_to_numpy(text) for text in texts]
            self.encode = self.one.encode_ordinary


def _ranks(path: str) -> dict[bytes, int]:
    """GPT-2's vocabulary, which writes each byte as a printable character."""
    import json

    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable}
    byte_of |= {chr(256 + at): byte for at, byte in enumerate(others)}
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        vocabulary = json.load(file)["model"]["vocab"]
    return {bytes(map(byte_of.__getitem__, token)): at for token, at in vocabulary.items()}


def peak_megabytes() -> float:
    with open("/proc/self/status") as file:  # noqa: PTH123
        return next(int(line.split()[1]) for line in file if line.startswith("VmHWM")) / 1000


def main(name: str, model: str, task: str, path: str = "") -> dict[str, float]:
    library = Library(name, model, threads=2 if task == "two threads" else 1)
    library.encode("a few unrelated words")
    results = {"load": time.perf_counter() - STARTED}
    if task != "load":
        library.batch(["a few unrelated words"])
        with open(path, encoding="utf-8", newline="") as file:  # noqa: PTH123
            texts = file.read().split("\0")
        if task == "decode":
            texts = list(map(library.encode, texts))
        call = {"calls": library.encode, "decode": library.one.decode}.get(task)
        for measure in ("first", "second"):
            started = results[f"{measure} started"] = time.perf_counter()
            if call:
                for text in texts:
                    call(text)
            elif task == "stream":
                for start in range(0, len(texts), _DOCUMENTS_IN_A_CALL):
                    library.batch(texts[start : start + _DOCUMENTS_IN_A_CALL])
            else:
                library.batch(texts)
            results[measure] = time.perf_counter() - started
    return results | {"megabytes": peak_megabytes()}


if __name__ == "__main__":
    print(main(*sys.argv[1:]))
