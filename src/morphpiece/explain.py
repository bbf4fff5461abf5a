"""Analyses of single words, for people: the morphemes, and the reasons behind them."""

from morphpiece.analysis import Analysis, Explanation
from morphpiece.analyzer import Analyzer
from morphpiece.core.engine import Engine
from morphpiece.core.model import Model
from morphpiece.core.normalize import Normalizer
from morphpiece.core.routing import Reading
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.io.forks import cached_property
from morphpiece.spelling.analyses import Analyses
from morphpiece.spelling.usual import tidied


class Explainer:
    def __init__(
        self, model: Model, engine: Engine, normalizer: Normalizer, analyses: Analyses
    ) -> None:
        self._model, self._engine = model, engine
        self._normalizer, self._analyses = normalizer, analyses

    def guess(self, word: str) -> Analysis:
        """The analysis, or failing that one with an unknown stem."""
        analysis = self._analyses[word]
        if analysis.source == "fallback":
            usual = self._analyses.speller.in_own_letters(tidied(self._normalizer(word)))
            if guessed := self._alternatives(usual, word, guess=True):
                return guessed[0][0]
        return analysis

    def explain(self, word: str) -> Explanation:
        lookup, vocabulary = self._model.morphology.lookup, self._model.vocabulary
        analysis, normal = self._analyses[word], self._normalizer(word)
        speller, exact = self._analyses.speller, self._read(normal)
        usual = speller.better(normal, exact.from_table) if exact else speller.usual(normal)
        reading = self._read(usual or normal)
        row = lookup.rows.get(reading.form) if reading and reading.from_table else None
        ids = self._engine.encode(normal)
        alternatives = self._alternatives(usual or tidied(normal), word, guess=False)
        if usual and reading:
            note: str | None = f"it is known as {reading.form}, but tokens keep its own spelling"
        else:
            note = self._note(normal, reading, ids, bool(alternatives))
        return Explanation(
            word=word,
            tokens=tuple(vocabulary.names[token_id] for token_id in ids),
            analysis=analysis,
            entry=None if row is None else lookup.words.texts[row],
            entry_source=None if row is None else lookup.source_of(row),
            note=note,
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

    def _alternatives(self, usual: str, word: str, *, guess: bool) -> list[tuple[Analysis, float]]:
        morphology = self._model.morphology
        ranked: list[tuple[Analysis, float]] = []
        for analyzer, casing in zip(self._analyzers, morphology.transducer_casings, strict=True):
            recased = [form for form, _ in morphology.forms(usual, casing)] if usual else []
            for form in (usual, *recased):
                ranked += analyzer.alternatives(form, guess=guess, limit=1 if guess else 5)
        best: dict[tuple[str, ...], tuple[Analysis, float]] = {}
        for analysis, cost in sorted(ranked, key=lambda pair: pair[1]):
            best.setdefault(
                analysis.morphemes, (self._analyses.as_written(analysis, usual, word), cost)
            )
        return list(best.values())[:5]

    @cached_property
    def _analyzers(self) -> list[Analyzer]:
        return [Analyzer(transducer, "und") for transducer in self._model.morphology.transducers]
