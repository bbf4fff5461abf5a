"""The whole of a grammar's work: from rows of lemmas and forms to each word's morphemes."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from morphpiece.core.morphemes import MAX_MORPHEMES
from morphpiece.io.progress import track
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.analogy import add_by_analogy, capitalised_names
from morphpiece.table.grammar.clashes import settle_clashes
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.dictionary import (
    best_rows,
    lemmas_of,
    readings_by_grammar,
    with_parts,
)
from morphpiece.table.grammar.frames import Frames
from morphpiece.table.grammar.homographs import settle_homographs
from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme, Paradigms
from morphpiece.table.grammar.segmenter import LexemeSegmenter, Morphemes
from morphpiece.table.grammar.spellings import weighed_lexicon
from morphpiece.table.grammar.usage import Usage, frequent_words
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection

# An unlisted word is no name if it is this frequent, or the text has it in lower case.
COMMON_WORD = 1e-4
LEAST_ROOT_FREQUENCY = 1e-6
# A dictionary in which fewer of the words are inflected is a list of lemmas.
_LEAST_FORM_SHARE = 0.05

_COMMON_FORM, _MOST_EXCESS = 1e-5, 3
NOT_MADE = "the grammar does not make the form"


def split_by_grammar(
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
    readings = _readings(chosen, forms, frequent, paradigms, usage)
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


def _readings(
    chosen: Mapping[str, Inflection],
    forms: Sequence[Inflection],
    frequent: Mapping[str, float],
    paradigms: Paradigms,
    usage: Usage,
) -> dict[str, Lexeme]:
    """The lexeme of each form, and of each lemma that has no row of its own."""
    lemmas = lemmas_of(chosen, frequent, paradigms.grammar)
    for word, lemma in lemmas.items():
        is_recased = word != lemma and word.lower() == lemma.lower()
        is_name = word.istitle() and not (
            paradigms.grammar.inflected_names or paradigms.capital_parts
        )
        if is_recased or is_name or word.lower() in usage.function_words:
            lemmas[word] = word
    readings = with_parts(lemmas, chosen, forms, paradigms)
    for lexeme in sorted(set(readings.values())):
        readings.setdefault(lexeme.lemma, lexeme)
    for row in forms:
        if row.lemma not in readings:
            readings[row.lemma] = Lexeme(row.lemma, UNINFLECTED)
    if sum(word != lemma for word, lemma in lemmas.items()) < _LEAST_FORM_SHARE * len(lemmas):
        readings |= readings_by_grammar(readings, frequent, paradigms)
    listed = (word for word in sorted(usage.function_words) if word in readings or word in frequent)
    return readings | {word: Lexeme(word, PARTICLE) for word in listed}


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
