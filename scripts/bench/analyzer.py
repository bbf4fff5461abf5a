"""The analyzer on unseen words. Every 20th row of a SIGMORPHON file is held out."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from bench import common
from bench.common import heading, lines_of, row
from morphpiece import Analyzer, MorphTable
from morphpiece.evaluation.gold import Gold, read_gold
from morphpiece.evaluation.measures import percent
from morphpiece.evaluation.scores import gold_morpheme_f1, score_analyzer
from morphpiece.table.building.stems import mark_stems
from morphpiece.table.grammar.endings import train_morfessor
from morphpiece.table.rows import Segmentation

_FILES = {
    **dict.fromkeys(("eng", "hun", "spa", "fra", "ita"), "dev"),
    **dict.fromkeys(("mon", "ces"), "train"),
}
_MORFESSOR_TYPES = 3_000


def table_and_gold(
    language: str, training: Iterable[str], held_out: Iterable[str]
) -> tuple[MorphTable, Gold]:
    with common.scratch() as folder:
        for name, lines in (("training", training), ("held-out", held_out)):
            (folder / name).write_text("\n".join(lines), "utf-8")
        table = MorphTable.build(folder / "training", language=language)
        return table, read_gold(folder / "held-out")


def guessing_f1(analyzer: Analyzer, gold: Gold) -> float:
    return score_analyzer(analyzer, None, [gold], guess=True)[f"morpheme_f1:{gold.name}"]


def _generated_share(analyzer: Analyzer, table: MorphTable, gold: Gold) -> float:
    """The gold pieces get their roles as the table's did. A phrase is not one word's spelling."""
    known = [Segmentation(word, split, True, "", 0) for word, split in table.items()]
    unseen = [
        Segmentation(word, tuple(pieces), False, "", 0)
        for word, pieces in gold.lines
        if pieces and " " not in word
    ]
    marked = list(mark_stems([*unseen, *known]))[: len(unseen)]
    return percent(sum(analyzer.generate(each.pieces) == each.word for each in marked), len(marked))


def _seconds(split: Callable[[str], object], words: Sequence[str]) -> float:
    started = time.process_time()
    for word in words:
        split(word)
    return time.process_time() - started


def _prepared(data: Path, language: str) -> tuple[MorphTable, Gold]:
    rows = lines_of(data / f"sigmorphon2022/{language}.word.{_FILES[language]}.tsv.gz")
    training = (line for at, line in enumerate(rows, 1) if at % 20)
    return table_and_gold(language, training, rows[19::20])


def _sample(table: MorphTable) -> list[str]:
    return list(table)[:: max(1, len(table) // _MORFESSOR_TYPES)]


def accuracy(data: Path) -> None:
    heading("language", "words", "morpheme F1", "Morfessor's F1", "generated, %", "training, CPU s")
    for language in _FILES:
        table, gold = _prepared(data, language)
        started = time.process_time()
        analyzer = Analyzer.train(table)
        seconds = time.process_time() - started
        # Morfessor needs no gold, so it may train on the words that it is scored on.
        scored = [word for text, _ in gold.lines for word in text.split()]
        morfessor = train_morfessor(dict.fromkeys([*scored, *_sample(table)], 1), step="Morfessor")
        row(
            language,
            f"{len(table):,}",
            f"{guessing_f1(analyzer, gold):.2f}",
            gold_morpheme_f1(gold, morfessor),
            _generated_share(analyzer, table, gold),
            round(seconds),
        )


def speed(data: Path) -> None:
    heading("held-out words", "µs a word", "speed against Morfessor")
    for language in ("eng", "hun"):
        table, gold = _prepared(data, language)
        analyzer = Analyzer.train(table)
        morfessor = train_morfessor(dict.fromkeys(_sample(table), 1), step="Morfessor")
        words = [word for word, _ in gold.lines if word not in table]
        rounds = [(_seconds(analyzer.analyze, words), _seconds(morfessor, words)) for _ in range(3)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        row(language, 1e6 * ours / len(words), f"{theirs / ours:.1f}×")


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, accuracy, speed)
