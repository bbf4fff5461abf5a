"""Portable tokenizers, beside a plain BPE and canonical ones of the same size and corpus."""

import gzip
import sysconfig
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import tokenizers

from bench import common
from bench.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer
from morphpiece.bundled import english_name
from morphpiece.core.alignment import Span
from morphpiece.evaluation.measures import boundary_f1
from morphpiece.evaluation.subjects import Subject, hugging_face_subject, our_subject
from morphpiece.portable import PortableTokenizer, distil

_IDS = 32_768
_LANGUAGES = ("eng", "fin", "tur", "rus")
_NEWS = (*_LANGUAGES, "deu", "hun", "ell", "hin")
_STREAMED_SENTENCES = 300
_WHOLE = 10_000


@cache
def _distilled(data: Path, language: str, strict: bool) -> PortableTokenizer:
    texts = lines_of(data / f"text/{language}.txt.gz")
    teacher = Tokenizer.from_pretrained(english_name(language))
    return distil(texts, teacher=teacher, vocab_size=_IDS, strict=strict)


def _plain_bpe(data: Path, language: str) -> Subject:
    """With the portable tokenizer's pattern, corpus and size."""
    with common.scratch() as folder:
        _distilled(data, language, False).save(folder)
        stock = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    plain = tokenizers.Tokenizer(tokenizers.models.BPE())
    plain.pre_tokenizer = stock.pre_tokenizer
    alphabet = tokenizers.pre_tokenizers.ByteLevel.alphabet()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=_IDS, initial_alphabet=alphabet, show_progress=False
    )
    plain.train_from_iterator(lines_of(data / f"text/{language}.txt.gz"), trainer)
    return hugging_face_subject("plain BPE", plain)


def _canonical(data: Path, language: str, keep_whole: int) -> Tokenizer:
    texts = lines_of(data / f"text/{language}.txt.gz")
    table = MorphTable.from_pretrained(english_name(language))
    return Tokenizer.train(texts, table=table, vocab_size=_IDS, keep_whole=keep_whole)


def _after_a_space(subject: Subject, words: Sequence[Sequence[str]]) -> float:
    def spans(word: str) -> list[Span]:
        return [(start - 1, end - 1) for start, end in subject.spans(f" {word}")]

    return boundary_f1(words, spans).f1


def _length_and_f1(data: Path, language: str) -> dict[str, str]:
    rows = (data / f"surface/{language}.tsv").read_text("utf-8").splitlines()
    gold = [line.split("\t")[1].split("/") for line in rows]
    news = lines_of(data / f"news/{language}.txt.gz")
    subjects = (
        _plain_bpe(data, language),
        our_subject("canonical", _canonical(data, language, 0)),
        our_subject(f"canonical, `keep_whole={_WHOLE}`", _canonical(data, language, _WHOLE)),
        our_subject("portable", _distilled(data, language, False)),
        our_subject("portable, `strict`", _distilled(data, language, True)),
    )
    plain = token_count(subjects[0].encode, news)

    def cell(subject: Subject) -> str:
        length = token_count(subject.encode, news) / plain
        return f"{length:.2f}× ({_after_a_space(subject, gold):.0f})"

    return {each.name: cell(each) for each in subjects}


def length(data: Path) -> None:
    """Tokens on news against the plain BPE's, and in brackets the boundary F1."""
    columns = [_length_and_f1(data, language) for language in _LANGUAGES]
    heading("tokenizer", *map(english_name, _LANGUAGES))
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def programs(data: Path) -> None:
    import consumers
    from consumers.llama_cpp import add_untrained_model

    texts = [line for each in _NEWS for line in lines_of(data / f"news/{each}.txt.gz")]
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-c]*.py"))
    texts += [module.read_text("utf-8") for module in modules]
    finnish = lines_of(data / "news/fin.txt.gz")[:_STREAMED_SENTENCES]
    portable = _distilled(data, "fin", False)
    expected = list(map(portable.encode, texts))
    heading("program", "texts", "other ids", "other decoding")
    with common.scratch() as folder:
        portable.save(folder)
        add_untrained_model(folder)
        for consumer in consumers.CONSUMERS:
            trips = consumers.round_trips(consumer, folder, texts)
            other_ids = sum(trip.ids != ids for trip, ids in zip(trips, expected, strict=True))
            garbled = sum(trip.decoded != text for trip, text in zip(trips, texts, strict=True))
            row(consumer, len(texts), other_ids, garbled)
        streamed = consumers.in_python("streamed", folder, finnish)
        row("DecodeStream", len(finnish), "–", sum(map(str.__ne__, streamed, finnish)))


def cost(data: Path) -> None:
    text = gzip.decompress((data / "text/eng.txt.gz").read_bytes())
    heading("English, MB", "distilling")
    with common.scratch() as folder:
        for corpus in (text[: text.index(b"\n", len(text) // 10)], text, text * 10):
            (folder / "corpus.txt").write_bytes(corpus)
            options = ("-m", "english", "--vocab-size", _IDS, "-o", folder / "out")
            row(len(corpus) / 1e6, common.timed_command("distil", folder / "corpus.txt", *options))


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, length, programs, cost)
