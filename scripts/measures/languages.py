"""The figures in docs/languages.md."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from measures import common
from measures.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer, languages
from morphpiece.bundled import bundled_path
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.measures import Routes, lower_case_words, routes
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import load_subject, our_subject

_TREEBANKS = {"deu": "de", "eng": "en", "fin": "fi", "rus": "ru", "spa": "es", "tur": "tr"}
_SIGMORPHON = {"ces": "train", **dict.fromkeys(("fra", "hun", "ita", "mon", "spa"), "dev")}


def _routes(data: Path, language: str, tokenizer: Tokenizer) -> Routes:
    return routes(lower_case_words(lines_of(data / f"news/{language}.txt.gz")), tokenizer.analyze)


def _gold_score(tokenizer: Tokenizer, measure: str, paths: Sequence[Path]) -> float | str:
    if not paths:
        return "–"
    gold = read_gold(paths[0])
    return score_tokenizer(our_subject("", tokenizer), None, [gold])[f"{measure}:{gold.name}"]


def _stem_sharing(data: Path, language: str, tokenizer: Tokenizer) -> float | str:
    if language != "hun":
        paths = sorted(data.glob(f"conllu/{_TREEBANKS.get(language)}_*"))
        return _gold_score(tokenizer, "stem_sharing", paths)
    # No Hungarian treebank is at hand. UniMorph's pairs stand in, weighted by running text.
    from morphpiece.evaluation.measures import stem_sharing

    running = lower_case_words(lines_of(data / "text/hun.txt.gz"))
    rows = (line.split("\t") for line in lines_of(data / "unimorph/st2023.hun.trn.gz"))
    pairs = sorted({(form, lemma) for lemma, _, form in rows})
    weighted = [pair for pair in pairs for _ in range(running[pair[0]])]
    return stem_sharing(weighted, cache(tokenizer.analyze))


def _one(data: Path, language: str, xlm_r_tokens: int, everything: list[str]) -> None:
    tokenizer = Tokenizer.from_pretrained(language)
    shares = _routes(data, language, tokenizer)
    sigmorphon = f"sigmorphon2022/{language}.word.{_SIGMORPHON.get(language)}.*"
    tokens = token_count(tokenizer.encode, lines_of(data / f"news/{language}.txt.gz"))
    row(
        language,
        f"{tokenizer.vocab_size:,}",
        shares.coverage,
        shares.split,
        _stem_sharing(data, language, tokenizer),
        _gold_score(tokenizer, "morpheme_f1", sorted(data.glob(sigmorphon))),
        _gold_score(tokenizer, "boundary_f1", sorted(data.glob(f"surface/{language}.tsv"))),
        f"{tokens / xlm_r_tokens:.2f}×",
        common.round_trip_failures(tokenizer, everything) if everything else "not run",
        bundled_path(language).stat().st_size / 1e6,
    )


def _joint(data: Path, everything: list[str]) -> None:
    pair = ("tur", "eng")
    texts = lines_of(data / "text/tur.txt.gz") + lines_of(data / "text/eng.txt.gz")[::5]
    tables = [MorphTable.from_pretrained(language) for language in pair]
    joint = Tokenizer.train(texts, table=tables, vocab_size=48_000)
    failures = common.round_trip_failures(joint, everything)
    heading("joint, 48,000 ids", "coverage, %", "alone, %", "round-trip failures")
    for language in pair:
        alone = _routes(data, language, Tokenizer.from_pretrained(language))
        row(language, _routes(data, language, joint).coverage, alone.coverage, failures)


def main(data: Path, parts: Sequence[str]) -> None:
    """Languages that are named are measured without the long round trip."""
    everything = [line for path in common.all_texts(data) for line in lines_of(path)]
    xlm_r = load_subject(common.XLM_R)
    heading(
        *("language", "ids", "coverage, %", "split, %", "stem sharing, %", "morpheme F1"),
        *("boundary F1", "tokens against XLM-R", "round-trip failures", "file, MB"),
    )
    for language in [part for part in parts if part != "joint"] if parts else languages():
        tokens = token_count(xlm_r.encode, lines_of(data / f"news/{language}.txt.gz"))
        _one(data, language, tokens, [] if parts else everything)
    if not parts or "joint" in parts:
        _joint(data, everything)
