"""What one dictionary gives. It needs Debian's hunspell-id, hunspell-uk and apertium-isl-eng."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench import common
from bench.common import heading, lines_of, row
from morphpiece import Tokenizer
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.measures import lower_case_words, percent, routes
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import our_subject
from morphpiece.table import workbench

_HUNSPELL = Path("/usr/share/hunspell")
_APERTIUM_ICELANDIC = "/usr/share/apertium/apertium-isl-eng/isl-eng.automorf.bin"


def _scored(data: Path, language: str, name: str, tokenizer: Tokenizer, cost: object) -> None:
    shares = routes(lower_case_words(lines_of(data / f"news/{language}.txt.gz")), tokenizer.analyze)
    cells: list[object] = [language, name, shares.coverage, shares.split]
    for measure, pattern in (
        ("stem_sharing", f"treebanks/{language}.*"),
        ("boundary_f1", f"surface/{language}.tsv"),
    ):
        golds = [read_gold(path) for path in data.glob(pattern)]
        scores = score_tokenizer(our_subject("", tokenizer), None, golds)
        cells.append(scores[f"{measure}:{golds[0].name}"] if golds else "–")
    row(*cells, cost)


def _built(data: Path, language: str, name: str, source: object, grammar: str = "") -> None:
    settings = {"language": language, "frequencies": f"wordfreq:{language}", "grammar": grammar}
    settings["sources.words"] = str(source)
    with common.scratch() as folder:
        lines = (f'{key} = "{value}"\n' for key, value in settings.items() if value)
        (folder / "recipe.toml").write_text("".join(lines), "utf-8")
        cost = common.timed_command("build", folder)
        _scored(data, language, name, Tokenizer.load(folder / "build/tokenizer.morphpiece"), cost)


def fin(data: Path) -> None:
    _scored(data, "fin", "the bundled build", Tokenizer.from_pretrained("finnish"), "–")
    _built(data, "fin", "simplemma, with the bundled grammar", "simplemma:fin", "fin")
    _built(data, "fin", "simplemma", "simplemma:fin")


def ind(data: Path) -> None:
    _built(data, "ind", "Hunspell", _HUNSPELL / "id_ID.dic")


def ukr(data: Path) -> None:
    _built(data, "ukr", "Hunspell", _HUNSPELL / "uk_UA.dic")


def _lt_proc(words: Sequence[str]) -> str:
    command = ["lt-proc", _APERTIUM_ICELANDIC]
    text = "".join(f"{word} .\n" for word in words)  # the stop keeps words from making a phrase
    return subprocess.check_output(command, input=text, encoding="utf-8")


def isl(data: Path) -> None:
    news = lower_case_words(lines_of(data / "news/isl.txt.gz"))
    answers = zip(news.values(), _lt_proc(list(news)).splitlines(), strict=True)
    known = sum(count for count, answer in answers if "/*" not in answer)
    row("isl", "`lt-proc` itself", percent(known, news.total()), *"––––")
    with common.scratch() as folder:
        words = workbench.words("wordfreq:isl", language="isl", capitalised=True)
        (folder / "analyses.txt").write_text(_lt_proc(list(words)), "utf-8")
        _built(data, "isl", "`lt-proc`'s output", folder / "analyses.txt")


def main(data: Path, parts: Sequence[str]) -> None:
    heading(
        *("language", "source", "coverage, %", "split, %"),
        *("stem sharing, %", "boundary F1", "`build`"),
    )
    common.run_parts(data, parts, fin, ind, ukr, isl)
