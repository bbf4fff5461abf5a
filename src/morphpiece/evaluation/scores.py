"""All the measures of one tokenizer or analyzer, as plain data."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple
from unicodedata import is_normalized

from morphpiece.analysis import Analysis
from morphpiece.analyzer import Analyzer
from morphpiece.core.alignment import Span
from morphpiece.core.vocabulary import Kind
from morphpiece.errors import MorphPieceError
from morphpiece.evaluation import measures
from morphpiece.evaluation.gold import Gold
from morphpiece.evaluation.measures import Analyze, percent
from morphpiece.evaluation.subjects import Subject
from morphpiece.evaluation.treebank import SHARES, treebank_scores
from morphpiece.io.progress import track
from morphpiece.tokenizer import Tokenizer

Scores = dict[str, float]
Files = Mapping[str, Iterable[str]]
"""The documents of each of a corpus's files, by its name."""


class Report(NamedTuple):
    pooled: Scores
    by_file: dict[str, Scores]
    """Empty for a single file. One without words is left out."""


_SPLIT = (Kind.PREFIX, Kind.SUFFIX, Kind.JOINT)
_BYTE_TOKEN = re.compile(r"<0x[0-9A-F]{2}>")
_LABELS = {
    "vocab_size": "ids",
    "fertility": "tokens per word",
    "bytes_per_token": "bytes per token",
    "table_share": "words by table, %",
    "fst_share": "words by FST, %",
    "fallback_share": "words by fallback, %",
    "split_share": "words split, %",
    "unknown_rate": "unknown tokens, %",
    "byte_rate": "byte tokens, %",
    "vocabulary_use": "ids used, %",
    "renyi_efficiency": "Rényi efficiency, %",
    "round_trip_failures": "round-trip failures",
    "morpheme_f1": "morpheme F1",
    "boundary_f1": "boundary F1",
    "stem_sharing": "stem sharing, %",
    **{name: f"{name}, %" for name in SHARES},
    **{name: name for name in ("tokens_per_word", "tokens_per_name")},
    **{f"n_{whole}": f"n_{whole}" for whole in SHARES.values()},
}


def label_of(key: str) -> str:
    measure, _, gold = key.partition(":")
    return f"{_LABELS[measure]} ({gold})" if gold else _LABELS[measure]


def formatted(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def score_tokenizer(
    subject: Subject, texts: Iterable[str] | None, golds: Sequence[Gold] = ()
) -> Scores:
    return score_files(subject, None if texts is None else {"": texts}, golds).pooled


def score_files(subject: Subject, files: Files | None, golds: Sequence[Gold] = ()) -> Report:
    def surface_pieces(word: str) -> list[str]:
        return [word[start:end] for start, end in dict.fromkeys(subject.spans(word))]

    analyze = cache(_as_encoded(subject.ours)) if subject.ours else None
    pooled: Scores = {"vocab_size": subject.vocab_size}
    by_file = {}
    needs_nfc = subject.ours and {"nfc", "nfkc"}.isdisjoint(subject.ours._normalizer.steps)
    if files is not None:
        total, is_byte = _Counts(), cache(partial(_is_byte, subject))
        for name, texts in files.items():
            counts = _count(subject, texts)
            total.add(counts)
            if len(files) > 1 and counts.used and counts.spaced_words:
                by_file[name] = _corpus_scores(subject, counts, analyze, is_byte)
        if not total.spaced_words or not total.used:
            raise MorphPieceError("the corpus is empty; give a file of running text")
        if needs_nfc:
            _warn_of_decomposed(total.words)
        pooled |= _corpus_scores(subject, total, analyze, is_byte)
    pooled |= _gold_scores(golds, analyze, surface_pieces, subject.spans)
    for gold in golds:
        if needs_nfc:
            _warn_of_decomposed(measures.lower_case_words(each.text for each in gold.sentences))
        scores = treebank_scores(subject, gold.sentences) if gold.sentences else {}
        pooled |= {f"{measure}:{gold.name}": value for measure, value in scores.items()}
    return Report(pooled, by_file)


def _as_encoded(tokenizer: Tokenizer) -> Analyze:
    """Morphemes count only where a model sees them: not in a word that is kept whole."""
    kinds = tokenizer._vocabulary.kinds

    def analyze(word: str) -> Analysis:
        analysis = tokenizer._analyses.exact(word)
        if len(analysis.morphemes) < 2 or any(kinds[at] in _SPLIT for at in tokenizer.encode(word)):
            return analysis
        return Analysis((word,), ((0, len(word)),), analysis.source)

    return analyze


@dataclass
class _Counts:
    """All that is kept of a corpus, which is read once."""

    used: Counter[int] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)
    size: int = 0
    spaced_words: int = 0
    failures: int = 0

    def add(self, other: "_Counts") -> None:
        self.used.update(other.used)
        self.words.update(other.words)
        self.size += other.size
        self.spaced_words += other.spaced_words
        self.failures += other.failures


def _count(subject: Subject, texts: Iterable[str]) -> _Counts:
    counts = _Counts()
    for text in track(texts, f"Scoring {subject.name}"):
        ids = subject.encode(text)
        counts.used.update(ids)
        counts.size += len(text.encode(errors="surrogatepass"))
        counts.spaced_words += len(text.split())
        counts.failures += subject.decode(ids) != text
        if subject.ours:
            counts.words.update(measures.lower_case_words([text]))
    return counts


def _is_byte(subject: Subject, at: int) -> bool:
    is_partial = at != subject.unknown_id and "\ufffd" in subject.decode([at])
    return is_partial or bool(_BYTE_TOKEN.fullmatch(subject.token(at)))


def _corpus_scores(
    subject: Subject, counts: _Counts, analyze: Analyze | None, is_byte: Callable[[int], bool]
) -> Scores:
    used, tokens = counts.used, counts.used.total()
    return {
        "fertility": tokens / counts.spaced_words,
        "bytes_per_token": counts.size / tokens,
        **(_routes(counts.words, analyze) if analyze else {}),
        "unknown_rate": percent(sum(used[at] for at in used if at == subject.unknown_id), tokens),
        "byte_rate": percent(sum(used[at] for at in used if is_byte(at)), tokens),
        "vocabulary_use": percent(len(used), subject.vocab_size),
        "renyi_efficiency": measures.renyi_efficiency(used.values(), subject.vocab_size),
        "round_trip_failures": counts.failures,
    }


def score_analyzer(
    analyzer: Analyzer, texts: Iterable[str] | None, golds: Sequence[Gold], *, guess: bool
) -> Scores:
    files = None if texts is None else {"": texts}
    return score_analyzer_files(analyzer, files, golds, guess=guess).pooled


def score_analyzer_files(
    analyzer: Analyzer, files: Files | None, golds: Sequence[Gold], *, guess: bool
) -> Report:
    @cache
    def analyze(word: str) -> Analysis:
        whole = Analysis((word,), ((0, len(word)),), "fallback")
        return analyzer.analyze(word, guess=guess) or whole

    words = {name: measures.lower_case_words(texts) for name, texts in (files or {}).items()}
    every = sum(words.values(), Counter[str]())
    if files is not None and not every:
        raise MorphPieceError("the corpus has no words without a capital; give running text")
    _warn_of_decomposed(every)
    pooled = _routes(every, analyze)
    pooled |= _gold_scores(golds, analyze, str.split, lambda word: analyze(word).spans)
    several = words if len(words) > 1 else {}
    return Report(pooled, {name: _routes(each, analyze) for name, each in several.items() if each})


def gold_morpheme_f1(gold: Gold, pieces_of: Callable[[str], Sequence[str]]) -> float:
    """Sentences are scored without case."""
    folded = str.lower if gold.has_sentences else str
    return measures.morpheme_f1(
        (
            list(map(folded, pieces)),
            [folded(piece) for word in text.split() for piece in pieces_of(word)],
        )
        for text, pieces in track(gold.lines, f"Scoring on {gold.name}")
    ).f1


def _routes(words: Counter[str], analyze: Analyze) -> Scores:
    shares = measures.routes(words, analyze)._asdict() if words else {}
    return {f"{route}_share": share for route, share in shares.items()}


def _warn_of_decomposed(words: Counter[str]) -> None:
    if decomposed := sum(n for word, n in words.items() if not is_normalized("NFC", word)):
        warnings.warn(
            f"{decomposed:,} words are not in NFC, so no table lists them; "
            "convert the text, or train with --normalize nfc",
            stacklevel=1,
        )


def _gold_scores(
    golds: Sequence[Gold],
    analyze: Analyze | None,
    surface_pieces: Callable[[str], Sequence[str]],
    spans: Callable[[str], Iterable[Span]],
) -> Scores:
    def pieces(word: str) -> Sequence[str]:
        return analyze(word).morphemes if analyze else surface_pieces(word)

    scores = {}
    for gold in golds:
        if gold.lines:
            scores[f"morpheme_f1:{gold.name}"] = gold_morpheme_f1(gold, pieces)
        if words := gold.surface_pieces:
            scores[f"boundary_f1:{gold.name}"] = measures.boundary_f1(words, spans).f1
        if gold.lemmas and analyze:
            scores[f"stem_sharing:{gold.name}"] = measures.stem_sharing(gold.lemmas, analyze)
    return scores
