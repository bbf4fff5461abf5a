"""Building tables from public files, from few rows, and from very many."""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench import common
from bench.analyzer import guessing_f1, table_and_gold
from bench.common import heading, lines_of, row
from morphpiece import Analyzer, MorphTable
from morphpiece.core.language import language_code
from morphpiece.evaluation.measures import morpheme_f1, percent
from morphpiece.table import workbench

_FOLDERS = ("morphynet", "unimorph", "sigmorphon2022", "conllu", "morphemepiece", "surface")


def _language(path: Path) -> str:
    name = path.name.removeprefix("st2023.").replace("lookup", "eng")
    return language_code(name.partition(".")[0].partition("_")[0])


def _listed_words(path: Path) -> set[str]:
    """Read without the library's readers: the column that holds the words, by the file's name."""
    lines = lines_of(path) if path.suffix == ".gz" else path.read_text("utf-8").splitlines()
    column = 1 if path.parent.name in ("morphynet", "unimorph", "conllu") else 0
    column += path.name.startswith("st2023")
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    cells = [cells[column] for cells in rows if len(cells) > column]
    words = [word for cell in cells for word in cell.split()] if "sentence" in path.name else cells
    return {word for word in words if len(word.split()) == 1 and any(map(str.isalpha, word))}


def _unstressed(word: str) -> str:
    return word.lower().replace("\u0301", "").replace("\u0300", "")


def files(data: Path) -> None:
    shares, changed = {}, []
    for path in sorted(path for folder in _FOLDERS for path in (data / folder).iterdir()):
        name, language = f"{path.parent.name}/{path.name}", _language(path)
        table = MorphTable.build(path, language=language)
        words, entries = _listed_words(path), set(map(_unstressed, table))
        shares[name] = percent(sum(_unstressed(word) in entries for word in words), len(words))
        with common.scratch() as folder:
            workbench.export(table, folder / "export.tsv")
            again = MorphTable.build(folder / "export.tsv", language=language)
        changed += [name] * any(workbench.diff(table, again))
    heading("files built", "least shares of words that become entries", "exports that differ")
    least = sorted(shares, key=shares.__getitem__)[:3]
    row(len(shares), ", ".join(f"{shares[name]:.1f}% ({name})" for name in least), changed or 0)


def forms(data: Path) -> None:
    rows = {
        tuple(line.split("\t")) for line in lines_of(data / "morphynet/mon.inflectional.v1.tsv.gz")
    }
    with common.scratch() as folder:
        pairs = sorted({f"{lemma}\t{form}" for lemma, form, *_ in rows})
        (folder / "forms.tsv").write_text("\n".join(["lemma\tform", *pairs]), "utf-8")
        table = MorphTable.build(folder / "forms.tsv", language="mon")
    score = morpheme_f1(
        ([form] if split == "-" else split.split("|"), table.get(form, [form]))
        for _, form, _, split in rows
    )
    heading("Mongolian, from lemma and form alone", "morpheme F1")
    row(f"{len(rows):,} rows", score.f1)


def small(data: Path) -> None:
    rows = lines_of(data / "sigmorphon2022/hun.word.dev.tsv.gz")
    sample = random.Random(0).sample(rows, 4_000)
    table, gold = table_and_gold("hun", sample[:2_000], sample[2_000:])
    heading("Hungarian analyzer", "morpheme F1 on 2,000 other rows")
    row("from 2,000 rows", guessing_f1(Analyzer.train(table), gold))


def _finnish_like_rows() -> Iterator[str]:
    chance = random.Random(0)
    cases = ("n", "ssa", "sta", "lla", "lta", "lle", "na", "ksi", "tta", "a")
    chains = list(itertools.product(("", "i"), cases, ("", "ni", "si", "mme")))
    while True:
        lemma = "".join(chance.choice("hjklmnprstv") + chance.choice("aeiou") for _ in range(4))
        for number, chain in enumerate(chains):
            pieces = [lemma, *filter(None, chain)]
            yield f"{lemma}\t{''.join(pieces)}\tN;C{number}\t{'|'.join(pieces)}\n"


def scale(_: Path) -> None:
    heading("generated rows", "`table build`")
    for count in (370_000, 3_700_000):
        with common.scratch() as folder:
            with (folder / "rows.tsv").open("w", encoding="utf-8") as file:
                file.writelines(itertools.islice(_finnish_like_rows(), count))
            options = ("-l", "fin", "-o", folder / "table.db")
            row(f"{count:,}", common.timed_command("table", "build", folder / "rows.tsv", *options))


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, files, forms, small, scale)
