"""Learning a stemmer from a tokenizer, with a dictionary of lemmas and word counts if there are any."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher

from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.core.language import orthography
from morphpiece.core.letters import shared_start
from morphpiece.core.table import Morphemes
from morphpiece.search import lemmas as choosing
from morphpiece.search.rule_learning import Example, learn_rules
from morphpiece.search.stemmer import Stemmer
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter, is_letters
from morphpiece.spelling.rules import Rules

# A word among this many of the commonest is worth a rule of its own.
_WORDS_WORTH_A_RULE = 100_000
_LEAST_WORTH, _MOST_WORTH = 0.3, 2.0
_LEMMAS_TO_A_PREFIX = 30
_SHORTEST_SHARED = 3


def rules_for(
    lemmas: Mapping[str, str], counts: Mapping[str, float], worth_of: Callable[[str, float], float]
) -> tuple[Rules, Rules]:
    totals: defaultdict[str, float] = defaultdict(float)
    for word, lemma in lemmas.items():
        totals[lemma] += counts.get(word, 0)
    worths = {word: worth_of(word, totals.get(word) or counts.get(word, 0)) for word in lemmas}
    starts = learn_rules(_start_examples(lemmas, worths), at_end=False)
    started = Rewriter(Folding(), starts).by_rules
    wanted, left = {}, {}
    for word in sorted(lemmas, key=worths.__getitem__):  # where two words meet, the commoner wins
        wanted[started(word)], left[started(word)] = started(lemmas[word]), worths[word]
    return starts, learn_rules(_end_examples(choosing.final_lemmas(wanted), left), at_end=True)


def _start_examples(lemmas: Mapping[str, str], worths: Mapping[str, float]) -> dict[str, Example]:
    edits = {word: _start_edit(word, lemma) for word, lemma in lemmas.items()}
    spread = Counter(edit for edit, _ in {(edits[word], lemma) for word, lemma in lemmas.items()})
    examples = {}
    for word, edit in edits.items():
        new = edit.add + word[len(edit.cut) :]
        is_safe = spread[edit] >= _LEMMAS_TO_A_PREFIX and lemmas.get(new, lemmas[word]) == lemmas[word]
        examples[word] = Example([edit if is_safe else NO_EDIT], worths[word])
    return examples


def _start_edit(word: str, lemma: str) -> Edit:
    shared = shared_start(word, lemma)
    if shared + _SHORTEST_SHARED > len(lemma) or shared + _SHORTEST_SHARED >= len(word):
        return NO_EDIT
    start, lemma_start, size = SequenceMatcher(None, word, lemma).find_longest_match(shared, None, shared)
    is_moved = start != lemma_start or not shared
    is_prefix = is_moved and size >= _SHORTEST_SHARED and (not shared or lemma_start == shared)
    return Edit(word[:start], lemma[:lemma_start]) if is_prefix else NO_EDIT


def _end_examples(lemmas: Mapping[str, str], worths: Mapping[str, float]) -> dict[str, Example]:
    examples = {}
    for word, lemma in lemmas.items():
        shared = shared_start(word, lemma)
        edits = [Edit(word[shared:], lemma[shared:])]
        # A shorter form will do if it is sure to be rewritten in its turn.
        for end in range(2, len(word)) if word != lemma else ():
            if lemmas.get(form := word[:end]) == lemma != form and worths[form] > 1:
                edits.append(Edit(word[end:]))
        examples[word] = Example(edits, worths.get(word, _MOST_WORTH))
    return examples
