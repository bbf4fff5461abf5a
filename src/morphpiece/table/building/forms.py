"""Splitting the forms whose rows give only their lemma, by a grammar that is given or learned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from morphpiece.io.progress import track
from morphpiece.table.building.plan import Plan
from morphpiece.table.building.steps import Step
from morphpiece.table.entry import Entry
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.learning.description import described
from morphpiece.table.grammar.learning.formation import learn_formation
from morphpiece.table.grammar.learning.forms import FormSegmenter, whole_paradigms
from morphpiece.table.grammar.paradigms import Paradigms
from morphpiece.table.grammar.reading import parse_grammar
from morphpiece.table.grammar.splitting import split_by_grammar
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection

# With fewer, rules would not cover what single forms show, and no analogy could be trusted.
_LEAST_LEMMAS_FOR_RULES = 1_000


def split_forms(steps: list[Step], plan: Plan, report: BuildReport) -> list[Entry]:
    """The entries that a grammar makes of some of `steps`, which then leave the list.

    Where there is too little to learn rules from, each form gets its pieces in place.
    A file that splits its forms leaves out irregular ones only, so its rows are left alone.
    """
    with_pieces = {step.source for step in steps if isinstance(step, Inflection) and step.pieces}

    def unsplit() -> Iterator[tuple[int, Inflection]]:
        for index, step in enumerate(steps):
            if isinstance(step, Inflection) and step.source not in with_pieces:
                yield index, step

    forms, grammar = [step for _, step in unsplit()], plan.grammar
    if grammar is None and (pairs := whole_paradigms(forms)):
        segmenter = FormSegmenter.learn(pairs)
        has_enough = len({lemma for lemma, _ in pairs}) >= _LEAST_LEMMAS_FOR_RULES
        grammar = _learned_grammar(segmenter, pairs, forms, plan)
        if not (has_enough and plan.usage.frequencies):
            for index, step in track(unsplit(), "Splitting forms", len(steps)):
                steps[index] = step._replace(pieces=segmenter.segment(step.lemma, step.word))
            forms = []
    elif grammar and not forms:
        report.warn("the grammar was not used, as no source lists lemmas or their unsplit forms")
    report.grammar = grammar.text if grammar else None
    if not (grammar and forms):
        return []

    is_vetting = grammar.vets_derivations
    derivations = [step for step in steps if isinstance(step, Derivation) and is_vetting]
    steps[:] = (
        step
        for step in steps
        if (step.source in with_pieces if isinstance(step, Inflection) else not is_vetting)
    )
    paradigms = Paradigms(grammar, plan.language)
    return list(split_by_grammar(forms, derivations, paradigms, plan.usage, report))


def _learned_grammar(
    segmenter: FormSegmenter,
    pairs: Sequence[tuple[str, str]],
    forms: Sequence[Inflection],
    plan: Plan,
) -> Grammar:
    families: defaultdict[str, float] = defaultdict(float)
    for lemma, word in sorted({row[:2] for row in forms}) if plan.usage.frequencies else ():
        families[lemma] += plan.usage.frequencies.of(word)
    aligned = (segmenter.align(*pair) for pair in track(pairs, "Learning a grammar", len(pairs)))
    alignments = [each for each in aligned if each and not each.particle]
    text = described(alignments, learn_formation(families, alignments), families)
    return parse_grammar(text, "the learned grammar")
