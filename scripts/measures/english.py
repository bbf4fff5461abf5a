"""The figures in docs/english.md."""

from collections.abc import Sequence
from pathlib import Path

from measures import common
from measures.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer
from morphpiece.evaluation.baselines import byte_level_bpe
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import load_subject, our_subject


def bundled(data: Path) -> None:
    ours, news = Tokenizer.from_pretrained("eng"), lines_of(data / "news/eng.txt.gz")
    golds = [data / "sigmorphon2022/eng.sentence.dev.tsv.gz", data / "surface/eng.tsv"]
    scores = score_tokenizer(our_subject("eng", ours), news, [read_gold(path) for path in golds])
    ratio = token_count(ours.encode, news) / token_count(load_subject(common.GPT2).encode, news)
    heading("bundled `eng`", "figure")
    row("tokens on news, against GPT-2", f"{ratio:.3f}×")
    row("coverage on news, %", scores["table_share"] + scores["fst_share"])
    row("words split, %", scores["split_share"])
    row("morpheme F1 on SIGMORPHON's sentences", scores[f"morpheme_f1:{golds[0].name}"])
    row("boundary F1", scores[f"boundary_f1:{golds[1].name}"])


def trained(data: Path) -> None:
    corpus, news = data / "text/eng.txt.gz", lines_of(data / "news/eng.txt.gz")
    plain = token_count(byte_level_bpe(lines_of(corpus), 32_000).encode, news)
    heading("32,000 ids from 20 MB", "tokens on news, against byte-level BPE", "training")
    with common.scratch() as folder:
        for whole in (0, 10_000):
            options = ("--table", "eng", "--keep-whole", whole, "-o", folder / "out")
            usage = common.timed_command("train", corpus, *options)
            tokens = token_count(Tokenizer.load(folder / "out").encode, news)
            row(f"`keep_whole={whole}`", f"{tokens / plain:.3f}×", usage)


def table(data: Path) -> None:
    with common.scratch() as folder:
        sources = sorted(data.glob("morphynet/eng.*"))
        usage = common.timed_command("table", "build", *sources, "-l", "eng", "-o", folder / "out")
        heading("table from MorphyNet's English files", "figure")
        row(f"{len(MorphTable.load(folder / 'out')):,} entries", usage)


def engines(data: Path) -> None:
    kernel = Tokenizer.from_pretrained("eng")
    python = common.on_python_engine(kernel)
    lines = [line for path in common.all_texts(data) for line in lines_of(path)]
    differing = failures = 0
    for line in lines:
        ids = kernel.encode(line)
        differing += python.encode(line) != ids
        failures += not kernel.decode(ids) == python.decode(ids) == line
    heading("lines of all texts and news", "engines differ", "round-trip failures")
    row(f"{len(lines):,}", differing, failures)


def fallbacks(data: Path) -> None:
    news = [line for path in sorted(data.glob("news/*.txt.gz")) for line in lines_of(path)]
    english = lines_of(data / "news/eng.txt.gz")
    corpus = lines_of(data / "text/eng.txt.gz")[::10]
    heading("fallback", "table", "tokens on English news", "engines differ", "round-trip failures")
    for name in ("bpe", "wordpiece", "unigram"):
        for source in (MorphTable.from_pretrained("eng"), None):
            kernel = Tokenizer.train(corpus, table=source, vocab_size=16_000, fallback=name)
            python = common.on_python_engine(kernel)
            differing = sum(kernel.encode(line) != python.encode(line) for line in news)
            failures = sum(common.round_trip_failures(each, news) for each in (kernel, python))
            tokens = f"{token_count(kernel.encode, english):,}"
            row(name, "eng" if source else "none", tokens, differing, failures)


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, bundled, trained, table, engines, fallbacks)
