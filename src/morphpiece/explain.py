"""Analyses of single words, for people: the morphemes, and the reasons behind them."""

from functools import cached_property

from morphpiece.analysis import Analysis, Explanation
from morphpiece.analyzer import Analyzer
from morphpiece.core.alignment import align
from morphpiece.core.engine import Engine
from morphpiece.core.model import Model
from morphpiece.core.routing import Reading
from morphpiece.core.vocabulary import Kind, Token


class Explainer:
    def __init__(self, model: Model, engine: Engine) -> None:
        self._model = model
        self._engine = engine

    def analyze(self, word: str, guess: bool) -> Analysis:
        if reading := self._read(word):
            spans = align(reading.form, reading.morphemes)
            return Analysis(reading.morphemes, spans, "table" if reading.from_table else "fst")
        if guess and (guessed := self._alternatives(word, guess=True)):
            return guessed[0][0]
        return (
            Analysis((word,), ((0, len(word)),), "fallback")
            if word
            else Analysis((), (), "fallback")
        )

    def explain(self, word: str) -> Explanation:
        lookup, vocabulary = self._model.morphology.lookup, self._model.vocabulary
        reading = self._read(word)
        row = lookup.rows.get(reading.form) if reading and reading.from_table else None
        ids = self._engine.encode(word)
        alternatives = self._alternatives(word, guess=False)
        return Explanation(
            word=word,
            tokens=tuple(vocabulary.names[token_id] for token_id in ids),
            analysis=self.analyze(word, guess=False),
            entry=None if row is None else lookup.words.texts[row],
            entry_source=None if row is None else lookup.source_of(row),
            note=self._note(word, reading, ids, bool(alternatives)),
            alternatives=tuple(alternatives),
        )

    def _read(self, word: str) -> Reading | None:
        fields = self._engine.read(word)
        return Reading(*fields) if fields else None

    def _note(self, word: str, reading: Reading | None, ids: list[int], read: bool) -> str | None:
        vocabulary = self._model.vocabulary
        if len(list(self._model.scanner.units(word))) > 1:
            return "this is more than one word, and each is encoded alone"
        if reading is None:
            return (
                "the analyzer's best reading is unlikely, or spells another word" if read else None
            )
        if len(reading.morphemes) == 1:
            return None
        if vocabulary.tokens[ids[0]] == Token(Kind.STEM, word) and vocabulary.whole[ids[0]]:
            return "a frequent word, kept whole"
        if not {vocabulary.kinds[at] for at in ids} & {Kind.PREFIX, Kind.SUFFIX, Kind.JOINT}:
            return "a morpheme is too rare to have ids, so the fallback encodes the word"
        return None

    def _alternatives(self, word: str, *, guess: bool) -> list[tuple[Analysis, float]]:
        morphology = self._model.morphology
        ranked: list[tuple[Analysis, float]] = []
        for analyzer, casing in zip(self._analyzers, morphology.transducer_casings, strict=True):
            recased = [form for form, _ in morphology.forms(word, casing)] if word else []
            for form in (word, *recased):
                ranked += analyzer.alternatives(form, guess=guess, limit=1 if guess else 5)
        best: dict[tuple[str, ...], tuple[Analysis, float]] = {}
        for analysis, cost in sorted(ranked, key=lambda pair: pair[1]):
            best.setdefault(analysis.morphemes, (analysis, cost))
        return list(best.values())[:5]

    @cached_property
    def _analyzers(self) -> list[Analyzer]:
        return [Analyzer(transducer, "und") for transducer in self._model.morphology.transducers]
