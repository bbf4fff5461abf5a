"""What the teachers know: which words there are, and where their morphemes meet."""

from collections.abc import Sequence

import regex

from morphpiece.analysis import Analysis
from morphpiece.errors import MorphPieceError
from morphpiece.tokenizer import Tokenizer

_WORD = regex.compile(r"([^\p{L}\p{M}]?)([\p{L}\p{M}]+)")


def checked_teachers(teacher: Tokenizer | Sequence[Tokenizer]) -> list[Tokenizer]:
    teachers = list(teacher) if isinstance(teacher, list | tuple) else [teacher]
    if not teachers:
        raise MorphPieceError("there is no teacher; give a Tokenizer, or a list of them")
    for each in teachers:
        if not isinstance(each, Tokenizer):
            raise MorphPieceError(
                f"a teacher is a Tokenizer, not {type(each).__name__}; "
                "get one from Tokenizer.from_pretrained, load or train"
            )
        if not splits_words(each):
            raise MorphPieceError(
                f"the teacher {each} has no morphology to teach; train it with a table"
            )
    return [each for each in teachers if isinstance(each, Tokenizer)]


def listed_words(teachers: Sequence[Tokenizer]) -> set[str]:
    return {word for each in teachers for word in each._model.morphology.lookup.words.texts}


def boundaries(pretoken: str, teachers: Sequence[Tokenizer]) -> list[int]:
    """The offsets, in bytes, at which one morpheme of a pre-token ends and the next starts."""
    if not (match := _WORD.fullmatch(pretoken)):
        return []
    lead, word = match.groups()
    spans = _surest_analysis(word, teachers).spans
    return [len((lead + word[:end]).encode()) for _, end in spans if 0 < end < len(word)]


def splits_words(teacher: Tokenizer) -> bool:
    morphology = teacher._model.morphology
    if morphology.lookup.words:
        return max(morphology.lookup.entries.lengths) > 1
    return bool(morphology.transducers)


def _surest_analysis(word: str, teachers: Sequence[Tokenizer]) -> Analysis:
    """Any table wins over any analyzer, and that over another spelling. Then the earlier wins."""

    def doubt(teacher: Tokenizer) -> int:
        if reading := teacher._engine.read(teacher._normalizer(word)):
            return 0 if reading[1] else 1
        return 2 + ("table", "fst", "fallback").index(teacher.analyze(word).source)

    return (min(teachers, key=doubt) if len(teachers) > 1 else teachers[0]).analyze(word)
