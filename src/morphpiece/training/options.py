"""The options of training, checked before any text is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from morphpiece.analyzer import Analyzer
from morphpiece.core.normalize import normalization_steps
from morphpiece.core.pretokenize import DIGIT_MODES
from morphpiece.core.vocabulary import FALLBACKS
from morphpiece.errors import MorphPieceError
from morphpiece.table.table import MorphTable, checked_table
from morphpiece.training.fallback import sentencepiece

SHARED_WORDS = ("earlier", "commonest")
DEFAULT_SPECIAL_TOKENS = (
    "<|endoftext|>",
    "<|pad|>",
    "<|mask|>",
    "<|cls|>",
    "<|sep|>",
    *(f"<|spare{number}|>" for number in range(8)),
)


@dataclass(frozen=True)
class Options:
    tables: tuple[MorphTable, ...]
    analyzer: Analyzer | Literal["auto"] | None
    vocab_size: int
    keep_whole: int
    fallback: str
    digits: str
    special_tokens: tuple[str, ...]
    normalize: tuple[str, ...]
    shared_words: str = "commonest"

    @classmethod
    def checked(
        cls,
        table: MorphTable | Sequence[MorphTable] | None,
        analyzer: Analyzer | Literal["auto"] | None,
        vocab_size: int,
        keep_whole: int,
        fallback: str,
        digits: str,
        special_tokens: Iterable[str] | None,
        normalize: str | Iterable[str] | None,
        shared_words: str | None,
    ) -> "Options":
        tables = table if isinstance(table, list | tuple) else [] if table is None else [table]
        if not (analyzer is None or analyzer == "auto" or isinstance(analyzer, Analyzer)):
            raise MorphPieceError(f"analyzer is {analyzer!r}; give 'auto', an Analyzer or None")
        for name, number in (("vocab_size", vocab_size), ("keep_whole", keep_whole)):
            if not hasattr(number, "__index__") or number < 0:
                raise MorphPieceError(f"{name} is {number!r}; give a whole number, 0 or more")
        for name, value, known in (
            ("fallback", fallback, FALLBACKS),
            ("digits", digits, DIGIT_MODES),
            ("shared_words", "commonest" if shared_words is None else shared_words, SHARED_WORDS),
        ):
            if value not in known:
                raise MorphPieceError(f"{name} is {value!r}; choose from {', '.join(known)}")
        if fallback == "unigram":
            sentencepiece()
        checked_tables = tuple(map(checked_table, tables))
        if shared_words == "commonest" and len(checked_tables) > 1:
            _check_frequencies(checked_tables)
        return cls(
            checked_tables,
            analyzer,
            int(vocab_size),
            int(keep_whole),
            fallback,
            digits,
            checked_special_tokens(special_tokens),
            normalization_steps(normalize),
            shared_words or "commonest",
        )

    @property
    def languages(self) -> tuple[str, ...]:
        given = [self.analyzer] if isinstance(self.analyzer, Analyzer) else []
        codes = [table.language for table in self.tables] + [one.language for one in given]
        return tuple(dict.fromkeys(codes))


def _check_frequencies(tables: Iterable[MorphTable]) -> None:
    for table in tables:
        if not any(entry.frequency for entry in table.entries()):
            raise MorphPieceError(
                f"the {table.language} table has no frequencies, so no shared word is commonest "
                f"in it; build it again with some, as in `morphpiece table build TABLE -l "
                f"{table.language} --frequencies wordfreq:{table.language}`"
            )


def checked_special_tokens(names: Iterable[str] | None) -> tuple[str, ...]:
    if names is None:
        return DEFAULT_SPECIAL_TOKENS
    if isinstance(names, str):
        raise MorphPieceError(f"special_tokens takes a list, such as [{names!r}]")
    names = tuple(names)
    seen = set()
    for name in names:
        if not isinstance(name, str) or name.split() != [name] or not name.isprintable():
            raise MorphPieceError(f"the special token {name!r} must be text with no white space")
        if name in seen:
            raise MorphPieceError(f"the special token {name!r} is given twice; give it once")
        seen.add(name)
    return names
