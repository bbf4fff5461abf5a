"""The grammar's stage of a build: from rows of lemmas and forms to each word's morphemes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache

from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry, Morphemes
from morphpiece.table.grammar.alignment import FormSegmenter, whole_paradigms
from morphpiece.table.grammar.analogy import Frames, add_by_analogy, capitalised_names
from morphpiece.table.grammar.compounds import Fronted
from morphpiece.table.grammar.definition import PARTICLE, Grammar
from morphpiece.table.grammar.evidence import Step
from morphpiece.table.grammar.homographs import settle_clashes, settle_homographs
from morphpiece.table.grammar.learner import learn_grammar
from morphpiece.table.grammar.lexicon import (
    Lexemes,
    Usage,
    best_rows,
    frequent_words,
    listed_readings,
    weighed_lexicon,
)
from morphpiece.table.grammar.paradigms import UNINFLECTED, Affixes, Lexeme, Paradigms
from morphpiece.table.grammar.parents import RuleParents, Suffixed
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection

# With fewer, rules would not cover what single forms show, and no analogy could be trusted.
_LEAST_LEMMAS_FOR_RULES = 1_000

# An unlisted word is no name if it is this frequent, or the text has it in lower case.
COMMON_WORD = 1e-4
LEAST_ROOT_FREQUENCY = 1e-6

_COMMON_FORM, _MOST_EXCESS = 1e-5, 3
NOT_MADE = "the grammar does not make the form"


def split_forms(
    steps: list[Step], grammar: Grammar | None, usage: Usage, report: BuildReport
) -> list[Entry]:
    """The entries that a grammar makes of some of `steps`, which then leave the list.

    Where there is too little to learn rules from, each form gets its pieces in place.
    A file that splits its forms leaves out irregular ones only, so its rows are left alone.
    """
    with_pieces = {step.source for step in steps if isinstance(step, Inflection) and step.pieces}

    def unsplit() -> Iterator[tuple[int, Inflection]]:
        for index, step in enumerate(steps):
            if isinstance(step, Inflection) and step.source not in with_pieces:
                yield index, step

    forms = [step for _, step in unsplit()]
    clitics = ""
    if grammar and not grammar.parts:  # it has only clitics, and the rest is learned
        clitics, grammar = grammar.text, None
    if grammar is None and (pairs := whole_paradigms(forms)):
        segmenter = FormSegmenter.learn(pairs)
        has_enough = len({lemma for lemma, _ in pairs}) >= _LEAST_LEMMAS_FOR_RULES
        grammar = learn_grammar(segmenter, pairs, forms, usage.frequencies)
        if not (has_enough and usage.frequencies):
            for index, step in track(unsplit(), "Splitting forms", len(steps)):
                steps[index] = step._replace(pieces=segmenter.segment(step.lemma, step.word))
            forms = []
    elif grammar and not (forms or grammar.clitics):
        report.warn("the grammar was not used, as no source lists lemmas or their unsplit forms")
    report.grammar = "\n".join(filter(None, [grammar.text if grammar else "", clitics])) or None
    if not (grammar and forms):
        return []

    is_vetting = grammar.vets_derivations
    derivations = [step for step in steps if isinstance(step, Derivation) and is_vetting]
    steps[:] = (
        step
        for step in steps
        if (step.source in with_pieces if isinstance(step, Inflection) else not is_vetting)
    )
    paradigms = Paradigms(grammar, usage.language)
    if grammar.several_stems:
        forms = _under_own_stems(forms, paradigms)
    return list(_split_by_grammar(forms, derivations, paradigms, usage, report))


def _under_own_stems(forms: list[Inflection], paradigms: Paradigms) -> list[Inflection]:
    """A form that its lemma cannot make gets another of the forms for its lemma, or else itself."""

    def makes(lemma: str, word: str) -> bool:
        found = (paradigms.affixes(word, each) for each in paradigms.lexemes(lemma))
        return any(each and (each.prefixes or each.suffixes) for each in found)

    stems: defaultdict[str, list[str]] = defaultdict(list)
    lemmas = {}
    shortest_first = sorted(forms, key=lambda row: (len(row.word), row.word))
    for lemma, word, *_ in track(shortest_first, "Finding stems"):
        if word != lemma and not makes(lemma, word):
            alike = (stem for stem in stems[lemma] if word.startswith(stem[:-1]))
            lemmas[lemma, word] = next((stem for stem in alike if makes(stem, word)), word)
            if lemmas[lemma, word] == word:
                stems[lemma].append(word)
    return [row._replace(lemma=lemmas.get(row[:2], row.lemma)) for row in forms]


class LexemeSegmenter:
    """The morphemes of a form: its inflection, around what its lexeme is made of."""

    def __init__(
        self, lexicon: Lexemes, attested: Collection[tuple[str, str]], roots: Collection[str]
    ) -> None:
        self._paradigms = lexicon.paradigms
        self._stems: dict[Lexeme, Morphemes] = {}
        self.step = cache(RuleParents(lexicon, attested, roots).step)

    def morphemes(self, word: str, lexeme: Lexeme) -> Morphemes | None:
        """The morphemes of a form of `lexeme`, or None if the grammar cannot make it."""
        bound = self._paradigms.grammar.bound_stems and self._paradigms.inflects(lexeme)
        if word.lower() == lexeme.lemma.lower() and not bound:
            return self._stem(lexeme)
        step = self.step(lexeme)
        if isinstance(step, Fronted) and word.lower().startswith(step.letters):
            # The parent inflects, behind the prefix or the modifier: auf# ge# nehmen #en.
            rest = self.morphemes(word[len(step.letters) :], step.parent)
            if rest:
                return self._front(step) + rest
        affixes = self._affixes(word, lexeme)
        if affixes is None or not (bound or affixes.prefixes or affixes.suffixes):
            return None
        return affixes.prefixes + self._stem(lexeme) + affixes.suffixes

    def _affixes(self, word: str, lexeme: Lexeme) -> Affixes | None:
        paradigms, base = self._paradigms, self._base(lexeme)
        if base == paradigms.base(lexeme):
            affixes = paradigms.affixes(word, lexeme)
        else:
            affixes = paradigms.affixes(word, lexeme, base)
        if affixes:
            return affixes
        # A lemma may be of two parts of speech, as `deber` is.
        for other in paradigms.lexemes(lexeme.lemma):
            is_alike = paradigms.stem(other) == paradigms.stem(lexeme)
            if is_alike and (affixes := paradigms.affixes(word, other)):
                return affixes
        return paradigms.irregular_affixes(word, lexeme)

    def _stem(self, lexeme: Lexeme) -> Morphemes:
        """The morphemes that all forms of a lexeme share."""
        if lexeme not in self._stems:
            # Set first, so that a lexeme which is made of itself ends as a root.
            self._stems[lexeme] = (self._paradigms.stem(lexeme),)
            step = self.step(lexeme)
            if isinstance(step, Suffixed):
                self._stems[lexeme] = self._stem(step.parent) + step.suffixes
            elif step:
                self._stems[lexeme] = self._front(step) + self._stem(step.parent)
        return self._stems[lexeme]

    def _front(self, step: Fronted) -> Morphemes:
        return (self._stem(step.modifier) if step.modifier else ()) + step.morphemes

    def _base(self, lexeme: Lexeme) -> str:
        step = self.step(lexeme)
        if isinstance(step, Fronted):
            return step.letters + self._base(step.parent)
        return self._paradigms.base(lexeme)


def _split_by_grammar(
    forms: Sequence[Inflection],
    derivations: Sequence[Derivation],
    paradigms: Paradigms,
    usage: Usage,
    report: BuildReport,
) -> Iterator[Entry]:
    """An entry for each listed word, and for each frequent one that analogy explains."""
    frequent = frequent_words(usage.frequencies, paradigms.grammar)
    least = usage.frequencies.floor / 10 if usage.frequencies else 1 / max(len(forms), 1)

    def frequency(word: str) -> float:
        return usage.frequencies.of(word) or least

    chosen = best_rows(forms, paradigms, frequency)
    readings = listed_readings(chosen, forms, frequent, paradigms, usage)
    if usage.frequencies:
        lexicon = weighed_lexicon(readings, frequency, usage, paradigms)
    else:
        lexicon = Lexemes(paradigms, readings, dict.fromkeys(readings, least))
    attested = {(row.parent, row.word) for row in derivations}
    roots = paradigms.grammar.roots | usage.function_words
    unmade = _set_apart_unmade(lexicon, attested, roots)
    unexplained = {}
    if frequent:
        _reunite_lemmas(lexicon)
        frames = Frames(lexicon)
        # A common form of a commoner lemma is irregular. Any other may be listed in error.
        doubtful = [
            word
            for word in unmade & chosen.keys()
            if not _COMMON_FORM <= frequency(word) <= _MOST_EXCESS * frequency(chosen[word].lemma)
        ]
        unexplained = add_by_analogy(lexicon, frames, frequent, usage, doubtful=doubtful)
        settle_homographs(lexicon, frames, forms, roots, usage)
        roots |= capitalised_names(lexicon, filter(str.istitle, lexicon.readings), usage)
    segmenter = LexemeSegmenter(lexicon, attested, roots)
    splits = _splits(lexicon, segmenter)
    derived = {word for pair in attested for word in pair}
    for word, share in unexplained.items():
        if len(splits[word]) == 1 and not _is_root(word, share, derived, usage.written):
            del splits[word]

    origins: dict[str, Inflection] = {}
    for row in forms:
        origins.setdefault(row.lemma, row)
        if reason := _objection(row, chosen[row.word], splits, unmade, usage):
            report.drop(row, reason)
    _drop_unused(derivations, lexicon, segmenter, report)
    for word in sorted(splits):
        origin = chosen.get(word) or origins.get(word)
        source, line = (origin.source, origin.line) if origin else ("analogy", None)
        yield Entry(word, splits[word], source, line)


def _set_apart_unmade(
    lexicon: Lexemes, attested: Collection[tuple[str, str]], roots: Collection[str]
) -> set[str]:
    """A dictionary's word that is no form of its lemma (`fue`, `casita`) stands for itself."""
    segmenter, unmade = LexemeSegmenter(lexicon, attested, roots), set()
    for word, lexeme in track(lexicon.readings.items(), "Checking forms", len(lexicon.readings)):
        affixes = lexicon.paradigms.affixes(word, lexeme) if word != lexeme.lemma else None
        is_plainly_made = affixes and (affixes.prefixes or affixes.suffixes)
        if not is_plainly_made and word != lexeme.lemma and not segmenter.morphemes(word, lexeme):
            unmade.add(word)
    lexicon.readings.update({word: Lexeme(word, UNINFLECTED) for word in sorted(unmade)})
    return unmade


def _reunite_lemmas(lexicon: Lexemes) -> None:
    """A word that stands for itself joins the commonest lexeme of which it is the lemma."""
    families = lexicon.families()
    for lexeme in sorted(filter(lexicon.paradigms.inflects, families), key=families.__getitem__):
        held = lexicon.readings.get(lexeme.lemma)
        if held and held.lemma == lexeme.lemma and held.part != PARTICLE:
            others = families[held] - lexicon.frequencies[held.lemma]
            if families[lexeme] > others:
                lexicon.readings[lexeme.lemma] = lexeme


def _splits(lexicon: Lexemes, segmenter: LexemeSegmenter) -> dict[str, Morphemes]:
    splits = {}
    for word, lexeme in track(lexicon.readings.items(), "Splitting forms", len(lexicon.readings)):
        morphemes = segmenter.morphemes(word, lexeme)
        splits[word] = morphemes if morphemes and len(morphemes) <= MAX_MORPHEMES else (word,)
    settle_clashes(splits, lexicon)
    return splits


def _is_root(word: str, frequency: float, listed: set[str], written: Counter[str]) -> bool:
    """For a word that no dictionary has. Its capital, if it has one, is known to be its own."""
    is_small = word in listed or written[word] > written[word.title()] + written[word.upper()]
    return frequency >= (LEAST_ROOT_FREQUENCY if is_small or not word.islower() else COMMON_WORD)


def _objection(
    row: Inflection,
    chosen: Inflection,
    splits: Mapping[str, Morphemes],
    unmade: Collection[str],
    usage: Usage,
) -> str | None:
    """Why the table does not follow this row, if it does not."""
    if row.word not in splits:
        return "another spelling is commoner"
    if row is not chosen and row.lemma == chosen.lemma:
        return "duplicate"
    if row.word.lower() == row.lemma.lower():
        return None
    if row is not chosen:
        return "another parent fits better"
    if row.word.lower() in usage.function_words:
        return "function word"
    if row.word in unmade:
        return NOT_MADE
    return "a word of its own" if splits[row.word] == (row.word,) else None


def _drop_unused(
    derivations: Iterable[Derivation],
    lexicon: Lexemes,
    segmenter: LexemeSegmenter,
    report: BuildReport,
) -> None:
    for row in derivations:
        lexeme = lexicon.readings.get(row.word)
        step = segmenter.step(lexeme) if lexeme else None
        if not step or step.parent.lemma != row.parent:
            report.drop(row, "the grammar does not make the derivation")
