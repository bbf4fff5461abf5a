"""The analyzer: a transducer between words and morphemes, as users see it."""

import warnings
from array import array
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from morphpiece.analysis import Analysis
from morphpiece.analyzer.guess import StemGuesser
from morphpiece.core.engine import kernel_wanted
from morphpiece.core.fst import Transducer
from morphpiece.core.fst_search import Path, analyses, spelling
from morphpiece.core.morphemes import JOINT, MAX_WORD_CHARACTERS, Role, bare, role_of
from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.arrays import Ragged
from morphpiece.io.files import StrPath, replacing
from morphpiece.load import refuse_portable

if TYPE_CHECKING:
    from morphpiece.table.table import MorphTable


class Analyzer:
    """Segments words that no table lists, and spells sequences of morphemes."""

    def __init__(self, transducer: Transducer, language: str, seams: bytes = b"") -> None:
        self._transducer = transducer
        self._language = language
        self._seams = seams
        self._guesser = StemGuesser(transducer, seams)
        self._kernel = None
        if kernel_wanted():
            from morphpiece import _kernel

            self._kernel = _kernel.Transducer(self._contents().arrays, transducer.search)

    @classmethod
    def train(cls, table: "MorphTable") -> "Analyzer":
        """Learn the morphemes, their order and their spelling changes from a table."""
        from morphpiece.analyzer.learning import learn_transducer
        from morphpiece.analyzer.seams import learn_seams
        from morphpiece.table.table import checked_table

        table = checked_table(table)
        transducer = learn_transducer(table.items(), table._clitics)
        return cls(transducer, table.language, learn_seams(table))

    @classmethod
    def load(cls, path: StrPath) -> "Analyzer":
        refuse_portable(path)
        return cls._from_bytes(container.read_bytes(path), path)

    @classmethod
    def from_att(
        cls,
        path: StrPath,
        *,
        language: str,
        suffix_marks: Iterable[str] = ("+",),
        prefix_marks: Iterable[str] = (),
        joint_marks: Iterable[str] = ("#",),
        encoding: str | None = None,
    ) -> "Analyzer":
        """A transducer from foma, HFST or pynini, whose lexical side marks its boundaries.

        The marks stand before a suffix, after a prefix, and between two stems.
        """
        from morphpiece.analyzer.att import read_machine
        from morphpiece.analyzer.att_import import Marks, import_machine
        from morphpiece.core.language import language_code

        code = language_code(language)
        marks = Marks.of(suffix_marks, prefix_marks, joint_marks)
        imported = import_machine(read_machine(path, encoding), marks, str(path))
        if not imported.is_whole:
            warnings.warn(imported.summary, stacklevel=2)
        return cls(imported.transducer, code)

    def save(self, path: StrPath) -> None:
        with replacing(path) as temporary:
            temporary.write_bytes(container.pack("analyzer", self._contents()))

    def to_att(self, path: StrPath) -> None:
        """Write AT&T text, and its symbol table to the same name with `.syms` added."""
        from morphpiece.analyzer.att_export import att_lines, symbol_lines

        with replacing(path) as arcs, replacing(f"{path}.syms") as symbols:
            for temporary, lines in ((arcs, att_lines), (symbols, symbol_lines)):
                with temporary.open("w", encoding="utf-8", newline="") as file:
                    file.writelines(lines(self._transducer))

    @property
    def language(self) -> str:
        return self._language

    def analyze(self, word: str, *, guess: bool = False) -> Analysis | None:
        """The best analysis, or None. With `guess`, a stem may be one that was never seen."""
        if not 0 < len(word) <= MAX_WORD_CHARACTERS:
            return None
        if self._kernel is not None and not guess:
            found = self._kernel.analyze(word)
            return Analysis(*found, "fst") if found else None
        guesses = self._guesser.lookup(word) if guess else None
        paths = analyses(self._transducer, word, guesses=guesses)
        return _path_analysis(paths[0]) if paths else None

    def alternatives(
        self, word: str, *, guess: bool = False, limit: int = 5
    ) -> list[tuple[Analysis, float]]:
        """Different analyses, best first, each with its cost in nats."""
        if not 0 < len(word) <= MAX_WORD_CHARACTERS:
            return []
        guesses = self._guesser.lookup(word) if guess else None
        best: dict[tuple[str, ...], Path] = {}
        for path in analyses(self._transducer, word, guesses=guesses, count=max(1, limit)):
            best.setdefault(path.morphemes, path)
        scale = self._transducer.search.scale
        return [(_path_analysis(path), path.cost / scale) for path in best.values()][:limit]

    def generate(self, morphemes: Iterable[str]) -> str:
        """The likeliest spelling: `blog`, `#ing` is `blogging`. Failing that, the plain join."""
        if isinstance(morphemes, str):
            raise MorphPieceError(f"expected a list of morphemes, such as {morphemes.split()}")
        names = [name for name in morphemes if name != JOINT]
        choices = [
            self._transducer.allomorphs.of_name(name)
            or (self._guesser.allomorphs_of(name) if role_of(name) is Role.STEM else [])
            for name in names
        ]
        spelled = spelling(self._transducer, choices) if len(names) > 1 else None
        return spelled or "".join(map(bare, names))

    def __repr__(self) -> str:
        return f"<Analyzer for {self._language}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_bytes, (container.pack("analyzer", self._contents()), "the pickle")

    @classmethod
    def _from_bytes(cls, data: bytes, name: StrPath) -> "Analyzer":
        with container.unpacking(data, "analyzer", name) as (settings, arrays):
            morphemes = Ragged.from_arrays(arrays, "morphemes")
            contents = container.Contents(settings["search"], arrays)
            transducer = Transducer.from_contents(contents, morphemes)
            transducer.check()
            return cls(transducer, str(settings["language"]), bytes(arrays.get("seams", b"")))

    def _contents(self) -> container.Contents:
        search, arrays = self._transducer.to_contents()
        morphemes = self._transducer.allomorphs.names.to_arrays("morphemes")
        if self._seams:
            arrays["seams"] = array("B", self._seams)
        return container.Contents(
            {"language": self._language, "search": search}, morphemes | arrays
        )


def _path_analysis(path: Path) -> Analysis:
    ends = accumulate((len(step.surface) for step in path.steps), initial=0)
    return Analysis(path.morphemes, tuple(pairwise(ends)), "fst")
