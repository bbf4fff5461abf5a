"""What code and combining marks cost in tokens, and what their rules cost in speed."""

import re
import statistics
import sysconfig
import time
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import tokenizers

from bench import common
from bench.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer
from morphpiece.evaluation.measures import percent
from morphpiece.portable.patterns import PATTERNS
from morphpiece.table import workbench

_IDS = 32_000
_URL = re.compile(r"https?://[^\s'\"<>)]+\w")


@cache
def _python_source() -> tuple[list[str], list[str]]:
    """Every other file of the standard library, without its tests, and the rest."""
    root = Path(sysconfig.get_path("stdlib"))
    left_out = {"site-packages", "test", "tests", "idle_test"}
    paths = sorted(path for path in root.rglob("*.py") if left_out.isdisjoint(path.parts))
    sources = [path.read_text("utf-8", errors="replace") for path in paths]
    return sources[::2], sources[1::2]


def _byte_level_bpe(texts: Sequence[str]) -> tokenizers.Tokenizer:
    llama_3 = next(each.expression for each in PATTERNS if each.llama_cpp_name == "dbrx")
    steps = tokenizers.pre_tokenizers
    plain = tokenizers.Tokenizer(tokenizers.models.BPE())
    plain.pre_tokenizer = steps.Sequence(
        [
            steps.Split(tokenizers.Regex(llama_3), "isolated"),
            steps.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=_IDS, initial_alphabet=steps.ByteLevel.alphabet(), show_progress=False
    )
    plain.train_from_iterator(texts, trainer)
    return plain


def _tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> Counter[str]:
    return Counter(token for text in texts for token in tokenizer.tokenize(text))


def code(data: Path) -> None:
    seen, unseen = _python_source()
    prose, table = lines_of(data / "text/eng.txt.gz")[::4], MorphTable.from_pretrained("eng-v2")
    scored = {
        "code": unseen,
        "URLs": sorted({url for source in unseen for url in _URL.findall(source)}),
        "news": lines_of(data / "news/eng.txt.gz"),
    }
    mixed = Tokenizer.train([*seen, *prose], table=table, keep_whole=10_000, digits="l2r")
    plain = _byte_level_bpe([*seen, *prose])
    heading("tokenizer", "text", "bytes a token", "tokens against the BPE", "`<glue>`, %")
    for name, tokenizer in (
        ("trained on code and prose", mixed),
        ("trained on prose", Tokenizer.train(prose, table=table)),
    ):
        for kind, texts in scored.items():
            tokens = _tokens(tokenizer, texts)
            size = sum(len(text.encode()) for text in texts) / tokens.total()
            length = tokens.total() / token_count(lambda text: plain.encode(text).ids, texts)
            glue = percent(tokens["<glue>"], tokens.total())
            row(name, kind, f"{size:.2f}", f"{length:.3f}×", f"{glue:.2f}")


def marks(data: Path) -> None:
    heading("language", "trained on", "fallback", "pieces that start with a mark, %")
    for language, path in (("hin", "news/hin.txt.gz"), ("tam", "scripts/tam.txt.gz")):
        news = lines_of(data / path)
        seen, unseen = news[: len(news) // 2], news[len(news) // 2 :]
        counts = workbench.words(f"wordfreq:{language}", language=language)
        for fallback in ("bpe", "wordpiece", "unigram"):
            for corpus, tokenizer in (
                (
                    f"{len(seen)} sentences",
                    Tokenizer.train(seen, vocab_size=4000, fallback=fallback),
                ),
                ("wordfreq", Tokenizer.train(counts=counts, vocab_size=8000, fallback=fallback)),
            ):
                pieces = [token.lstrip("#") for token in _tokens(tokenizer, unseen).elements()]
                kinds = Counter(unicodedata.category(piece[0])[0] for piece in pieces if piece)
                share = percent(kinds["M"], kinds["M"] + kinds["L"])
                row(language, corpus, fallback, f"{share:.2f}")


def _first_pass_seconds(saved: Tokenizer, texts: Sequence[str]) -> float:
    tokenizer = Tokenizer(saved._data)
    started = time.process_time()
    tokenizer.encode_batch(texts, threads=1)
    return time.process_time() - started


def speed(data: Path) -> None:
    heading("first pass", "speed against the bundled tokenizer of format 1")
    for language, scored in (("eng", "prose"), ("eng", "code"), ("fin", "prose")):
        old, texts = Tokenizer.from_pretrained(language), lines_of(data / f"text/{language}.txt.gz")
        table = MorphTable.from_pretrained(language)
        new = Tokenizer.train(texts[::4], table=table, vocab_size=old.vocab_size)
        texts = _python_source()[1] if scored == "code" else texts
        ratios = (
            _first_pass_seconds(old, texts) / _first_pass_seconds(new, texts) for _ in range(9)
        )
        row(f"{language}, {scored}", f"{statistics.median(ratios):.2f}×")


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, code, marks, speed)
