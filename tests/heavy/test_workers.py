"""datasets and PyTorch start workers in three ways."""

import pytest
from datasets.fingerprint import Hasher

from conftest import DATA, python
from morphpiece import Tokenizer
from morphpiece.hf import MorphPieceTokenizer

SCRIPT = """
import sys

if __name__ == "__main__":
    import multiprocess
    from datasets import Dataset
    from torch.utils.data import DataLoader
    from morphpiece import Tokenizer, read_corpus
    from morphpiece.hf import MorphPieceTokenizer

    method, tok, texts = sys.argv[1], Tokenizer.load(sys.argv[2]), list(read_corpus(sys.argv[3]))
    expected = tok.encode_batch(texts).tolist()
    multiprocess.set_start_method(method, force=True)
    mapped = Dataset.from_dict({"text": texts}).map(
        MorphPieceTokenizer(tok), input_columns="text", batched=True, num_proc=2
    )
    loader = DataLoader(
        texts, batch_size=None, num_workers=1, collate_fn=tok.encode, multiprocessing_context=method
    )
    print(list(mapped["input_ids"]) == expected, list(loader) == expected)
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_workers_give_the_same_ids(small_file, write, method):
    script = write(SCRIPT, "script.py")
    code = "import subprocess, sys; subprocess.run([sys.executable, *sys.argv[1:]], check=True)"
    assert python(code, script, method, small_file, DATA / "english.txt") == "True True"


def test_fingerprints_survive_use_and_a_new_process(small_file):
    tok = Tokenizer.load(small_file)
    hf = MorphPieceTokenizer(tok)
    before = f"{Hasher.hash(tok)} {Hasher.hash(hf)}"
    hf(["new unseen words"], padding=True, truncation=True, max_length=4).word_ids()
    assert f"{Hasher.hash(tok)} {Hasher.hash(hf)}" == before
    code = """if True:
        import sys
        from datasets.fingerprint import Hasher
        from morphpiece import Tokenizer
        from morphpiece.hf import MorphPieceTokenizer
        tok = Tokenizer.load(sys.argv[1])
        print(Hasher.hash(tok), Hasher.hash(MorphPieceTokenizer(tok)))
    """
    assert python(code, small_file) == before
