"""English beside GPT-2, the cost of its table, and the three fallbacks."""

import sysconfig
from collections.abc import Sequence
from pathlib import Path

from bench import common
from bench.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import load_subject, our_subject


def bundled(data: Path) -> None:
    news = lines_of(data / "news/eng.txt.gz")
    gold = read_gold(data / "sigmorphon2022/eng.sentence.dev.tsv.gz")
    gpt2 = load_subject(common.GPT2)
    heading("tokenizer", "tokens on news", "bytes a token on Python source", "morpheme F1")
    source = [path.read_text("utf-8") for path in Path(sysconfig.get_path("stdlib")).glob("*.py")]
    for each in (our_subject("eng-v2", Tokenizer.from_pretrained("eng-v2")), gpt2):
        row(
            each.name,
            f"{token_count(each.encode, news) / token_count(gpt2.encode, news):.2f}×",
            f"{sum(len(text.encode()) for text in source) / token_count(each.encode, source):.2f}",
            score_tokenizer(each, None, [gold])[f"morpheme_f1:{gold.name}"],
        )


def table(data: Path) -> None:
    with common.scratch() as folder:
        sources = sorted(data.glob("morphynet/eng.*"))
        usage = common.timed_command("table", "build", *sources, "-l", "eng", "-o", folder / "out")
        heading("table from MorphyNet's English files", "figure")
        row(f"{len(MorphTable.load(folder / 'out')):,} entries", usage)


def fallbacks(data: Path) -> None:
    news = [line for path in sorted(data.glob("news/*.txt.gz")) for line in lines_of(path)]
    english = lines_of(data / "news/eng.txt.gz")
    corpus = lines_of(data / "text/eng.txt.gz")[::10]
    heading("fallback", "table", "tokens on English news", "engines differ", "round-trip failures")
    for name in ("bpe", "wordpiece", "unigram"):
        for source in (MorphTable.from_pretrained("eng-v2"), None):
            kernel = Tokenizer.train(corpus, table=source, vocab_size=16_000, fallback=name)
            python = common.on_python_engine(kernel)
            differing = sum(kernel.encode(line) != python.encode(line) for line in news)
            failures = sum(common.round_trip_failures(each, news) for each in (kernel, python))
            tokens = f"{token_count(kernel.encode, english):,}"
            row(name, "eng-v2" if source else "none", tokens, differing, failures)


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, bundled, table, fallbacks)
