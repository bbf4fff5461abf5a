"""All the measures of one tokenizer or analyzer, as plain data."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from unicodedata import is_normalized

from morphpiece.analysis import Analysis
from morphpiece.analyzer import Analyzer
from morphpiece.errors import MorphPieceError
from morphpiece.evaluation import measures
from morphpiece.evaluation.gold import Gold
from morphpiece.evaluation.measures import Analyze, percent
from morphpiece.evaluation.subjects import Subject
from morphpiece.progress import track
from morphpiece.text.alignment import Span
from morphpiece.tokenizer import Tokenizer
from morphpiece.vocabulary import Kind

Scores = dict[str, float]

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
}


def label_of(key: str) -> str:
    measure, _, gold = key.partition(":")
    return f"{_LABELS[measure]} ({gold})" if gold else _LABELS[measure]


def formatted(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.2f}"


def score_tokenizer(
    subject: Subject, texts: Iterable[str] | None, golds: Sequence[Gold] = ()
) -> Scores:
    def surface_pieces(word: str) -> list[str]:
        return [word[start:end] for start, end in dict.fromkeys(subject.spans(word))]

    analyze = _as_encoded(subject.ours) if subject.ours else None
    scores = {"vocab_size": subject.vocab_size} if texts is None else _corpus_scores(subject, texts)
    return {**scores, **_gold_scores(golds, analyze, surface_pieces, subject.spans)}


def _as_encoded(tokenizer: Tokenizer) -> Analyze:
    """Morphemes count only where a model sees them: not in a word that is kept whole."""
    kinds = tokenizer._vocabulary.kinds

    def analyze(word: str) -> Analysis:
        analysis = tokenizer.analyze(word)
        if len(analysis.morphemes) < 2 or any(kinds[at] in _SPLIT for at in tokenizer.encode(word)):
            return analysis
        return Analysis((word,), ((0, len(word)),), analysis.source)

    return analyze


def _corpus_scores(subject: Subject, texts: Iterable[str]) -> Scores:
    """It reads `texts` once, and keeps only counts."""
    used: Counter[int] = Counter()
    words: Counter[str] = Counter()
    size = spaced_words = failures = 0
    for text in track(texts, f"Scoring {subject.name}"):
        ids = subject.encode(text)
        used.update(ids)
        size += len(text.encode(errors="surrogatepass"))
        spaced_words += len(text.split())
        failures += subject.decode(ids) != text
        if subject.ours:
            words.update(measures.lower_case_words([text]))
    if not spaced_words or not used:
        raise MorphPieceError("the corpus is empty; give a file of running text")

    def is_byte(at: int) -> bool:
        is_partial = at != subject.unknown_id and "\ufffd" in subject.decode([at])
        return is_partial or bool(_BYTE_TOKEN.fullmatch(subject.token(at)))

    tokens = used.total()
    return {
        "vocab_size": subject.vocab_size,
        "fertility": tokens / spaced_words,
        "bytes_per_token": size / tokens,
        **(_routes(words, _as_encoded(subject.ours)) if subject.ours else {}),
        "unknown_rate": percent(sum(used[at] for at in used if at == subject.unknown_id), tokens),
        "byte_rate": percent(sum(used[at] for at in used if is_byte(at)), tokens),
        "vocabulary_use": percent(len(used), subject.vocab_size),
        "renyi_efficiency": measures.renyi_efficiency(used.values(), subject.vocab_size),
        "round_trip_failures": failures,
    }


def score_analyzer(
    analyzer: Analyzer, texts: Iterable[str] | None, golds: Sequence[Gold], *, guess: bool
) -> Scores:
    @cache
    def analyze(word: str) -> Analysis:
        whole = Analysis((word,), ((0, len(word)),), "fallback")
        return analyzer.analyze(word, guess=guess) or whole

    scores = {}
    if texts is not None:
        if not (words := measures.lower_case_words(texts)):
            raise MorphPieceError("the corpus has no words without a capital; give running text")
        scores = _routes(words, analyze)
    return scores | _gold_scores(golds, analyze, str.split, lambda word: analyze(word).spans)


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
    if not words:
        return {}
    if decomposed := sum(n for word, n in words.items() if not is_normalized("NFC", word)):
        warnings.warn(
            f"{decomposed:,} words are not in NFC, so no table lists them; "
            "convert the text, or train with --normalize nfc",
            stacklevel=1,
        )
    shares = measures.routes(words, analyze)._asdict()
    return {f"{route}_share": share for route, share in shares.items()}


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
