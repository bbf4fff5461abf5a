"""How well and how fast `Terms` does a stemmer's job, beside the stemmers that people use."""

import gzip
import json
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np
import regex
import simplemma
import Stemmer
from iso639 import Language
from sklearn.feature_extraction.text import CountVectorizer

from bench import common
from bench.common import heading, lines_of, row
from morphpiece import bundled, languages
from morphpiece.core.language import orthography
from morphpiece.evaluation.measures import percent
from morphpiece.search import Terms

Analyzer = Callable[[str], list[str]]
Stem = Callable[[str], str]

_WORDS = regex.compile(r"[\p{L}\p{M}\p{N}\u200c]+")
_K1, _B = 1.2, 0.75
_SNOWBALL_NAMES = {"hbs": "sr", "nob": "no"}
_RANKED = ("words", "Snowball", "simplemma", "4-grams", "stems", "terms")
_PICTURE = Path(__file__).parents[2] / "docs/search.png"


def _codes() -> list[str]:
    return [name[:3] for name in languages(newest=True)]


def _lower(word: str, code: str) -> str:
    small = {capital: letter for letter, capital in orthography(code).capitals.items()}
    return word.translate(str.maketrans(small)).lower()


def _snowball(code: str) -> Any:
    name = _SNOWBALL_NAMES.get(code) or Language.from_part3(code).part1
    try:
        return Stemmer.Stemmer(name)
    except KeyError:
        return None


def _stemmers(code: str) -> dict[str, Stem]:
    """Ours, and each peer that has the language."""
    terms = Terms(code)
    found: dict[str, Stem] = {"stems": lambda word: terms.stems([word])[0]}
    if snowball := _snowball(code):
        found["Snowball"] = lambda word: snowball.stemWord(_lower(word, code))
    name = code if code == "hbs" else Language.from_part3(code).part1
    if name in simplemma.strategies.dictionaries.dictionary_factory.SUPPORTED_LANGUAGES:
        found["simplemma"] = lambda word: _lower(simplemma.lemmatize(word, lang=name), code)
    return found


def _analyzers(code: str) -> dict[str, Analyzer]:
    def grams(text: str) -> list[str]:
        padded = (f"_{_lower(word, code)}_" for word in _WORDS.findall(text))
        return [word[at : at + 4] for word in padded for at in range(max(len(word) - 3, 1))]

    def stemmed(stem: Stem, text: str) -> list[str]:
        return list(map(stem, _WORDS.findall(text)))

    stemmers: dict[str, Stem] = {"words": partial(_lower, code=code), **_stemmers(code)}
    by_word = {name: partial(stemmed, cache(stem)) for name, stem in stemmers.items()}
    return {**by_word, "4-grams": grams, "terms": Terms(code)}


def mean_reciprocal_rank(
    sentences: Sequence[str], questions: Sequence[tuple[str, int]], analyzer: Analyzer
) -> float:
    """Under BM25, in percent. An answer ranks below every sentence that it ties with."""
    vectorizer = CountVectorizer(analyzer=analyzer, dtype=float)
    weights = vectorizer.fit_transform(sentences).tocoo()
    lengths = np.bincount(weights.row, weights.data, len(sentences))
    holders = np.bincount(weights.col)
    rarity = np.log1p((len(sentences) - holders + 0.5) / (holders + 0.5))
    damping = _K1 * (1 - _B + _B * lengths[weights.row] / lengths.mean())
    weights.data *= rarity[weights.col] * (_K1 + 1) / (weights.data + damping)
    texts, answers = zip(*questions, strict=True)
    scores = (vectorizer.transform(texts).sign() @ weights.T).toarray()
    to_beat = scores[range(len(answers)), answers][:, None] - 1e-9
    return float(np.mean(100 / np.count_nonzero(scores >= to_beat, axis=1)))


def conflation_f1(lemmas: dict[str, str], stem: Stem) -> float:
    """Of "these two words share a stem" as an answer to "do they share a lemma?"."""

    def pairs(groups: Iterable[object]) -> int:
        return sum(size * (size - 1) // 2 for size in Counter(groups).values())

    stems = list(map(stem, lemmas))
    both = pairs(zip(stems, lemmas.values(), strict=True))
    return percent(2 * both, pairs(stems) + pairs(lemmas.values()))


def ranking(data: Path) -> None:
    heading("language", *_RANKED, "terms a word")
    results = {}
    for code in _codes():
        for path in data.glob(f"questions/{code}.*"):
            given = json.loads(gzip.decompress(path.read_bytes()))
            analyzers, name = _analyzers(code), bundled.english_name(code).title()
            results[name] = {
                label: mean_reciprocal_rank(given["sentences"], given["questions"], analyzer)
                for label, analyzer in analyzers.items()
            }
            text = " ".join(given["sentences"])
            size = len(analyzers["terms"](text)) / len(_WORDS.findall(text))
            row(name, *(results[name].get(label, "–") for label in _RANKED), f"{size:.2f}")
    complete = [scores for scores in results.values() if len(scores) == len(_RANKED)]
    row("mean of full rows", *(mean(each[label] for each in complete) for label in _RANKED), "")
    _draw(results)


def _draw(results: dict[str, dict[str, float]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot()
    gains = {
        name: {label: score - scores["words"] for label, score in scores.items()}
        for name, scores in sorted(results.items(), key=lambda r: r[1]["terms"] - r[1]["words"])
    }
    for label, legend, style in (
        ("Snowball", "Snowball", {"marker": "s", "color": "0.35"}),
        ("4-grams", "character 4-grams", {"marker": "^", "color": "tab:orange"}),
        ("terms", "morphpiece Terms", {"marker": "o", "color": "tab:blue"}),
    ):
        values = [each.get(label, np.nan) for each in gains.values()]
        axes.plot(values, list(gains), label=legend, linestyle="", **style)  # type: ignore[arg-type]
    axes.set_xlabel("points of mean reciprocal rank above unstemmed words")
    axes.set_xlim(left=0)
    axes.grid(axis="y", color="0.9")
    axes.legend(loc="lower right")
    figure.savefig(_PICTURE, dpi=110, metadata={"Software": None})


def conflation(data: Path) -> None:
    labels = ("stems", "Snowball", "simplemma")
    heading("language", *labels)
    for code in _codes():
        for path in data.glob(f"treebanks/{code}.*"):
            readings: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for cells in (line.split("\t") for line in lines_of(path) if line[:1].isdigit()):
                if cells[3] in {"NOUN", "VERB", "ADJ"} and cells[1].isalpha():
                    readings[_lower(cells[1], code)][_lower(cells[2], code).replace("#", "")] += 1
            lemmas = {word: seen.most_common(1)[0][0] for word, seen in readings.items()}
            scores = {name: conflation_f1(lemmas, stem) for name, stem in _stemmers(code).items()}
            row(bundled.english_name(code).title(), *(scores.get(label, "–") for label in labels))


def spellings(data: Path) -> None:
    """The share of the different words of news that keep their stem."""
    kept: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for code in _codes():
        text = " ".join(lines_of(data / f"news/{code}.txt.gz"))
        words, terms = sorted(set(common.WORD.findall(text))), Terms(code)
        capitals = str.maketrans(dict(orthography(code).capitals))
        for spelling, respelled in (
            ("NFD", [unicodedata.normalize("NFD", word) for word in words]),
            ("capitals", [word.translate(capitals).upper() for word in words]),
        ):
            same = map(str.__eq__, terms.stems(words), terms.stems(respelled))
            kept[spelling][code] = percent(sum(same), len(words))
    heading("spelling", "mean, %", "worst, %")
    for spelling, shares in kept.items():
        worst = min(shares, key=shares.__getitem__)
        row(spelling, mean(shares.values()), f"{shares[worst]:.1f} ({worst})")


def speed(data: Path) -> None:
    """Each round makes both stemmers anew, and counts the time that takes."""
    heading("language", "words", "times PyStemmer's speed", "worst round")
    for code in ("eng", "hun", "fin"):
        text = " ".join(lines_of(data / f"text/{code}.txt.gz")).lower()
        ratios = []
        for _ in range(7):
            words = common.WORD.findall(text[:8_000_000])[:1_000_000]
            started = time.process_time()
            Terms(code).stems(words)
            ours = time.process_time()
            _snowball(code).stemWords(words)
            ratios.append((time.process_time() - ours) / (ours - started))
        row(bundled.english_name(code).title(), f"{len(words):,}", median(ratios), min(ratios))


def main(data: Path, parts: Sequence[str]) -> None:
    common.run_parts(data, parts, ranking, conflation, spellings, speed)
