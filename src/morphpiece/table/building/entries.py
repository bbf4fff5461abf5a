"""From rows to entries: choose each word's parent, then chain the parents down to the root."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from morphpiece.io.progress import track
from morphpiece.table.building.evidence import Evidence
from morphpiece.table.building.forms import split_forms
from morphpiece.table.building.guesses import RuleGuesser
from morphpiece.table.building.links import Link, chain, expanded
from morphpiece.table.building.marks import remove_unwritten_marks
from morphpiece.table.building.parents import ParentChooser
from morphpiece.table.building.plan import Plan
from morphpiece.table.building.respelling import with_names, with_second_spelling
from morphpiece.table.building.stems import mark_stems
from morphpiece.table.building.steps import Step, morphemes_of, parent_of, stems_of
from morphpiece.table.entry import Entry
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Row, Segmentation


def build_entries(source: Iterable[Row], report: BuildReport, plan: Plan) -> Iterator[Entry]:
    frequencies, entries = plan.usage.frequencies, _entries_of_rows(source, report, plan)
    if plan.grammar and plan.grammar.second_spelling:
        entries = with_second_spelling(entries, plan.grammar.second_spelling, frequencies)
    return with_names(entries, frequencies, plan.language)


def _entries_of_rows(source: Iterable[Row], report: BuildReport, plan: Plan) -> Iterator[Entry]:
    """Segmentations alone stay as they are written. Among other rows their stems are expanded."""
    frequencies, rows = plan.usage.frequencies, list(source)
    marked_words = remove_unwritten_marks(rows, plan.language, frequencies, report)
    segmentations = [row for row in rows if isinstance(row, Segmentation)]
    steps: list[Step] = [row for row in rows if not isinstance(row, Segmentation)]
    del rows
    given = {entry.word: entry for entry in _first_of_each_word(segmentations, report)}
    made = split_forms(steps, plan, report)
    # Another row may yet derive a word that the grammar leaves whole.
    has_row = {step.word for step in steps if morphemes_of(step) and step.word != parent_of(step)}
    for entry in made:
        if len(entry.morphemes) > 1 or entry.word not in has_row:
            given.setdefault(entry.word, entry)
    entries = plan.overrides.apply(given.values())
    if steps or made:
        steps.sort(key=attrgetter("word"))
        evidence = Evidence(steps, frequencies)
        chooser = ParentChooser(evidence, plan.usage.function_words, plan.overrides.banned)
        linker = _Linker({entry.word: entry for entry in entries}, chooser, report)
        entries = _chained(steps, linker)
        if made:
            # A row may spell out a word that the grammar split, as `di# mula #i` does `mulai`.
            overridden = (entry for entry in made if entry.word in plan.overrides.entries)
            corrected = plan.overrides.corrector(overridden)
            entries = (each if each.word in linker.given else corrected(each) for each in entries)
    del made, given, has_row
    spellings = defaultdict(list)
    for marked, word in marked_words.items():
        spellings[word].append(marked)
    for word, morphemes, name, line, _ in entries:
        for spelling in (word, *spellings.get(word, ())):
            yield Entry(spelling, morphemes, name, line, frequencies.of(spelling))


def _first_of_each_word(rows: list[Segmentation], report: BuildReport) -> Iterator[Entry]:
    first: dict[str, tuple[str, ...]] = {}
    for row in mark_stems(rows):
        if row.word in first:
            same = first[row.word] == row.pieces
            report.drop(row, "duplicate" if same else "an earlier row splits the word")
        else:
            first[row.word] = row.pieces
            yield Entry(row.word, row.pieces, row.source, row.line)
    rows.clear()


class _Linker:
    """Gives each word its one link: as given, else by its best row, else by a guess."""

    def __init__(
        self, given: Mapping[str, Entry], chooser: ParentChooser, report: BuildReport
    ) -> None:
        self.given = given
        self._chooser = chooser
        self._guesser = RuleGuesser(chooser)
        self._report = report

    def link(self, word: str, rows: Sequence[Step], origin: Step | Entry) -> Link:
        """`origin` is a row that mentions the word, to name as its source if it is a root."""
        if word in self.given:
            for unused in rows:
                self._report.drop(unused, "the word's split is given")
            return Link(self.given[word])
        row = self._chooser.choose(rows, self._report.drop)
        if row is None:
            is_whole = word.lower() in self._chooser.function_words
            guess = None if is_whole else self._guesser.guess(word)
            return Link(guess or Entry(word, (word,), origin.source, origin.line))
        if isinstance(row, Derivation) and row.affix[0] == "#":
            # In `technology`, `techno` is the prefix and not the music.
            compound = self._guesser.neoclassical(word)
            if compound and compound.morphemes == (f"{row.parent.lower()}#", row.affix):
                return Link(Entry(word, compound.morphemes, row.source, row.line))
        return Link(Entry(word, morphemes_of(row) or (word,), row.source, row.line), row)

    def cut(self, link: Link, reason: str) -> None:
        if link.row:
            self._report.drop(link.row, reason)


def _chained(steps: list[Step], linker: _Linker) -> Iterator[Entry]:
    """Only words that others are built on are held. The many inflected forms stream through."""
    origins: dict[str, Step | Entry] = {}
    for step in steps:
        for stem in (parent_of(step), *stems_of(morphemes_of(step))):
            origins.setdefault(stem, step)
    for entry in linker.given.values():
        for stem in stems_of(entry.morphemes):
            origins.setdefault(stem, entry)

    own_rows: dict[str, list[Step]] = {word: [] for word in origins}
    for step in steps:
        if step.word in own_rows:
            own_rows[step.word].append(step)
    links = {
        word: linker.link(word, rows, rows[0] if rows else origins[word])
        for word, rows in track(own_rows.items(), "Choosing parents", len(own_rows))
    }
    del origins, own_rows
    chained = chain(links, linker.cut)
    for word, morphemes in chained.items():
        yield links[word].entry._replace(morphemes=morphemes)
    del links

    for rows in _taken_by_word(steps):
        if (word := rows[0].word) not in chained:
            link = linker.link(word, rows, rows[0])
            if word not in linker.given:
                yield link.entry._replace(morphemes=expanded(link, chained, linker.cut))
    for word, entry in linker.given.items():
        if word not in chained:
            yield entry._replace(morphemes=expanded(Link(entry), chained, linker.cut))


def _taken_by_word(steps: list[Step]) -> Iterator[list[Step]]:
    """Each word's rows. They leave `steps`, so that their memory can go to the table."""
    steps.reverse()
    rows: list[Step] = []
    for _ in track(range(len(steps)), "Chaining", len(steps)):
        rows.append(steps.pop())
        if not steps or steps[-1].word != rows[0].word:
            yield rows
            rows = []
