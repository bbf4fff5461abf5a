"""The figures in docs/languages.md."""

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
from morphpiece.bundled import bundled_path
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.measures import lower_case_words, percent, routes, stem_sharing
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import load_subject, our_subject
from morphpiece.evaluation.treebank import treebank_scores
from morphpiece.recipes.recipe import read_recipe
from morphpiece.recipes.workspace import Workspace
from morphpiece.table.rows import Inflection

_ROOT = Path(__file__).parents[2]
_TREEBANK_MEASURES = ("right_stem", "name_split", "name_stem", "collapse", "thin_stem")
_SIGMORPHON = {"ces": "train", **dict.fromkeys(("fra", "hun", "ita", "mon", "spa"), "dev")}
_HOLD_OUT_ONE_IN = 20


def _code(name: str) -> str:
    return bundled_path(name).parent.name


def _news(data: Path, name: str) -> list[str]:
    return lines_of(data / f"news/{_code(name)}.txt.gz")


def _with_first(cells: Sequence[float | None]) -> str:
    """The newest build's figure, and the first build's in brackets."""
    *first, newest = (f"{cell:.1f}" if cell is not None else "–" for cell in cells)
    return f"{newest} ({first[0]})" if first and newest != "–" else newest


def _builds(name: str) -> list[Tokenizer]:
    return [Tokenizer.from_pretrained(each) for each in dict.fromkeys([_code(name), name])]


def news(data: Path) -> None:
    xlm_r = load_subject(common.XLM_R)
    heading("name", "ids", "coverage, %", "of all words, %", "bytes and glue, %", "tokens", "MB")
    for name in languages(newest=True):
        lines, builds = _news(data, name), _builds(name)
        tokens = [[each for line in lines for each in build.tokenize(line)] for build in builds]
        every = Counter(word for line in lines for word in common.WORD.findall(line))
        wasted = [sum(bool(re.fullmatch("<glue>|<0x..>", each)) for each in own) for own in tokens]
        ratios = [f"{len(own) / token_count(xlm_r.encode, lines):.2f}" for own in tokens]
        row(
            name,
            f"{builds[-1].vocab_size:,}",
            routes(lower_case_words(lines), builds[-1].analyze).coverage,
            routes(every, builds[-1].analyze).coverage,
            _with_first(
                [percent(part, len(own)) for part, own in zip(wasted, tokens, strict=True)]
            ),
            f"{ratios[-1]} ({ratios[0]})" if len(ratios) > 1 else ratios[0],
            bundled_path(name).stat().st_size / 1e6,
        )


def treebanks(data: Path) -> None:
    heading("name", *_TREEBANK_MEASURES)
    groups: dict[str, list[list[dict[str, float]]]] = {"second builds": [], "the others": []}
    for name in languages(newest=True):
        for path in data.glob(f"treebanks/{_code(name)}.*"):
            sentences = read_gold(path).sentences
            scores = [treebank_scores(our_subject("", each), sentences) for each in _builds(name)]
            groups["second builds" if len(scores) > 1 else "the others"].append(scores)
            row(name, *(_with_first([s.get(key) for s in scores]) for key in _TREEBANK_MEASURES))
    for label, group in groups.items():
        builds = list(zip(*group, strict=True))
        means = [
            [mean(scores[key] for scores in build if key in scores) for build in builds]
            for key in _TREEBANK_MEASURES
        ]
        row(f"mean of {label}", *map(_with_first, means))


def words(data: Path) -> None:
    heading("name", "measure", "figure", "XLM-R")
    xlm_r = load_subject(common.XLM_R)
    for name in languages(newest=True):
        code = _code(name)
        for measure, pattern in (
            ("boundary_f1", f"surface/{code}.tsv"),
            ("morpheme_f1", f"sigmorphon2022/{code}.word.{_SIGMORPHON.get(code)}.*"),
        ):
            for gold in map(read_gold, data.glob(pattern)):
                subjects = [*(our_subject("", each) for each in _builds(name)), xlm_r]
                key = f"{measure}:{gold.name}"
                *ours, theirs = (score_tokenizer(each, None, [gold])[key] for each in subjects)
                row(name, measure.replace("_f1", " F1"), _with_first(ours), theirs)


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
    common.run_parts(data, parts, news, treebanks, words, held_out, engines, joint)
