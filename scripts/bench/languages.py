"""How well the newest bundled builds split words."""

import re
import shutil
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from zlib import crc32

from bench import common
from bench.common import heading, lines_of, row, token_count
from morphpiece import MorphTable, Tokenizer, languages, recipes
from morphpiece.bundled import bundled_path, english_name
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.measures import lower_case_words, percent, routes, stem_sharing
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import Subject, load_subject, our_subject
from morphpiece.evaluation.treebank import treebank_scores
from morphpiece.recipes.recipe import read_recipe
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_ROOT = Path(__file__).parents[2]
_COLUMNS = ("known", "with names", "tokens", "right_stem", "name_split", "collapse")
_SIGMORPHON = {"ces": "train", **dict.fromkeys(("fra", "hun", "ita", "mon", "spa"), "dev")}
_HOLD_OUT_ONE_IN = 20


def _code(name: str) -> str:
    return bundled_path(name).parent.name


def _news(data: Path, name: str) -> list[str]:
    return lines_of(data / f"news/{_code(name)}.txt.gz")


def build_figures(data: Path, name: str) -> dict[str, float]:
    """On news, and on a treebank if there is one."""
    tokenizer, lines = Tokenizer.from_pretrained(name), _news(data, name)
    every = Counter(word for line in lines for word in common.WORD.findall(line))
    figures = {
        "known": routes(lower_case_words(lines), tokenizer.analyze).coverage,
        "with names": routes(every, tokenizer.analyze).coverage,
        "tokens": token_count(tokenizer.encode, lines) / token_count(_xlm_r().encode, lines),
    }
    for path in data.glob(f"treebanks/{_code(name)}.*"):
        figures |= treebank_scores(our_subject("", tokenizer), read_gold(path).sentences)
    return figures


@cache
def _xlm_r() -> Subject:
    return load_subject(common.XLM_R)


def builds(data: Path) -> None:
    def cells(figures: dict[str, float]) -> list[object]:
        shown = figures | {"tokens": f"{figures['tokens']:.2f}×"}
        return [shown.get(column, "–") for column in _COLUMNS]

    heading("language", "build", *(column.replace("_", " ") for column in _COLUMNS))
    found = []
    for name in sorted(languages(newest=True), key=english_name):
        found.append(build_figures(data, name))
        row(english_name(name), name, *cells(found[-1]))
    means = {key: mean(each[key] for each in found if key in each) for key in _COLUMNS}
    row("mean", "", *cells(means))


def words(data: Path) -> None:
    heading("language", "F1 of", "morphpiece", "XLM-R")
    for measure, label in (("boundary_f1", "boundaries"), ("morpheme_f1", "morphemes")):
        for name in sorted(languages(newest=True), key=english_name):
            code = _code(name)
            pattern = f"sigmorphon2022/{code}.word.{_SIGMORPHON.get(code)}.*"
            paths = data.glob(pattern if label == "morphemes" else f"surface/{code}.tsv")
            for gold in map(read_gold, paths):
                subjects = (our_subject("", Tokenizer.from_pretrained(name)), _xlm_r())
                scores = (score_tokenizer(each, None, [gold]) for each in subjects)
                row(english_name(name), label, *(own[f"{measure}:{gold.name}"] for own in scores))


def held_out(data: Path) -> None:
    """For want of a treebank, the recipe runs again without a twentieth of its source's forms."""
    heading("name", "forms held out", "stem sharing, %")
    for code in ("bul", "est"):
        with common.scratch() as folder:
            recipe = shutil.copytree(_ROOT / "morphtables" / code, folder / code) / "recipe.toml"
            text = recipe.read_text("utf-8").replace("../../scripts", str(_ROOT / "scripts"))
            recipe.write_text(text, "utf-8")
            rows = Workspace(read_recipe(recipe), folder / "cache").rows()
            pairs = [(each.word, each.lemma) for each in rows if isinstance(each, Inflection)]
            held = {pair for pair in pairs if pair[0] != pair[1] and _is_held(pair[0])}
            kept = [f"{lemma}\t{form}" for form, lemma in pairs if (form, lemma) not in held]
            recipe.with_name("kept.tsv").write_text("\n".join(["lemma\tform", *kept]), "utf-8")
            section = re.compile(r"(?<=\[sources\.simplemma\]\n)(?:.+\n)+")
            recipe.write_text(section.sub('path = "kept.tsv"\n', text), "utf-8")
            tokenizer = Tokenizer.load(
                recipes.build(recipe, until="tokenizer", allow_code=True)[-1]
            )
            row(code, f"{len(held):,}", stem_sharing(sorted(held), cache(tokenizer.analyze)))


def _is_held(form: str) -> bool:
    return crc32(form.encode()) % _HOLD_OUT_ONE_IN == 0


def engines(data: Path) -> None:
    lines = [line for path in sorted(data.glob("news/*.txt.gz")) for line in lines_of(path)]
    differing = failures = 0
    for name in languages(newest=True):
        kernel = Tokenizer.from_pretrained(name)
        python = common.on_python_engine(kernel)
        failures += common.round_trip_failures(kernel, lines)
        for line in lines:
            ids = python.encode(line)
            differing += ids != kernel.encode(line) or python.decode(ids) != line
    heading("tokenizers", "lines for each", "engines differ", "round-trip failures")
    row(len(languages(newest=True)), f"{len(lines):,}", differing, failures)


def joint(data: Path) -> None:
    codes = ("hun", "fin", "eng")
    tables = [MorphTable.from_pretrained(f"{code}-v2") for code in codes]
    texts = [line for code in codes for line in lines_of(data / f"text/{code}.txt.gz")[::5]]
    alone, running = Tokenizer.from_pretrained("eng-v2"), _news(data, "eng")
    counts = Counter(word for line in running for word in common.WORD.findall(line))
    heading("`shared_words`", "English words whose split changes, %")
    for shared in ("earlier", "commonest"):
        both = Tokenizer.train(texts, table=tables, vocab_size=64_000, shared_words=shared)
        changed = (w for w in counts if _split(both, w) != _split(alone, w))
        row(
            f'`"{shared}"`', f"{percent(sum(map(counts.__getitem__, changed)), counts.total()):.2f}"
        )


def _split(tokenizer: Tokenizer, word: str) -> list[str]:
    """A whole word is the same whether a table lists it with its capital or without."""
    return [morpheme.lower() for morpheme in tokenizer.analyze(word).morphemes]


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, builds, words, held_out, engines, joint)
