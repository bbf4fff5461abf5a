"""Learning a stemmer from a tokenizer, with lemmas and frequencies where there are any."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate, islice

from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.core.language import orthography
from morphpiece.core.letters import shared_start
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.core.table import Morphemes
from morphpiece.errors import MorphPieceError
from morphpiece.search import lemmas as choosing
from morphpiece.search.rule_learning import Example, learn_rules
from morphpiece.search.stemmer import Stemmer
from morphpiece.spelling.folding import Folding
from morphpiece.spelling.rewriter import Rewriter, is_letters
from morphpiece.spelling.rules import Rules
from morphpiece.table.clitics import NO_CLITICS, Clitics
from morphpiece.tokenizer import Tokenizer

# A word of this share of running text is worth a rule of its own, if a dictionary gives its lemma.
_SHARE_OF_A_RULE, _SHARE_IF_INFERRED = 1e-7, 1e-6
_LEAST_WORTH, _MOST_WORTH = 0.3, 2.0
_MOST_WORDS = 400_000
_LEMMAS_TO_A_PREFIX = 30
_SHORTEST_SHARED = 3
_COMMON_SHARE, _MOST_COMMON = 0.45, 1000


def learn_stemmer(
    tokenizer: Tokenizer,
    pairs: Iterable[tuple[str, str]] = (),
    shares: Mapping[str, float] | None = None,
    clitics: Clitics = NO_CLITICS,
) -> Stemmer:
    """`pairs` are forms with their lemmas, and `shares` how much of running text each word is."""
    model, lookup = tokenizer._model, tokenizer._model.morphology.lookup
    if not lookup.words:
        raise MorphPieceError(f"{tokenizer} has no table to learn stems from; train it with one")
    described = list(map(orthography, model.languages))
    unsearched = "".join(each.unsearched for each in described)
    folding = Folding.of(model.languages, lookup.words.texts).without(unsearched)
    fold = Rewriter(folding)
    rows = sorted(range(len(lookup.words)), key=lookup.frequency_of)
    listed = [lookup.words.texts[row] for row in rows]
    splits = dict(zip(fold(listed), map(lookup.morphemes_of, rows), strict=True))
    shares = shares or dict(zip(listed, map(lookup.frequency_of, rows), strict=True))
    counts = _folded_shares(fold, shares)

    wanted = splits.keys() | counts
    known = choosing.chosen_lemmas(_folded_pairs(fold, pairs, wanted, shares), counts)
    hosts = _hosts(fold, zip(listed, map(lookup.morphemes_of, rows), strict=True), clitics)
    for word in hosts:  # the table knows clitics better than a dictionary does
        known.pop(word, None)
        del splits[word]
    inflections = choosing.inflections_by_lemmas(known, splits)
    # With no lemmas to go by, every suffix inflects. Guessing which do scored no better.
    inflections = inflections or {name for name in lookup.morphemes.texts if name[0] == "#"}
    inferred = choosing.lemmas_by_morphemes(known, splits, inflections, counts)
    if hosts:
        # Unless it is shown to stay whole, a word that begins like a clitic would lose its start.
        inferred = {word: word for word in splits if word not in known} | inferred
        of_hosts = known | inferred
        inferred |= {word: of_hosts.get(host, host) for word, (_, host) in hosts.items()}
    every = (choosing.invariable(splits, counts) if known else {}) | known | inferred
    lemmas = choosing.final_lemmas(
        {word: lemma for word, lemma in every.items() if _is_word(word) and _is_word(lemma)}
    )
    if hosts:  # many words meet once their clitics are off, and common ones are worth the same
        lemmas = dict(sorted(lemmas.items(), key=lambda item: counts.get(item[0], 0)))
    fronts = {word: Edit(front) for word, (front, _) in hosts.items() if front}
    capitals = {small: big for each in described for small, big in each.capitals.items()}
    native = {word for word in listed if word.islower()}
    for word, twin in _twins_by_capital(lemmas, capitals):
        if not native.intersection([twin, lemmas.get(twin, twin)]):
            lemmas[twin] = lemmas.get(word) or lemmas[twin]
            fronts[twin] = Edit(twin[0], word[0])
    starts, ends = _rules_for(lemmas, _worths(lemmas, counts, inferred if known else ()), fronts)

    marks = {mark for each in described for mark in fold(each.suffix_marks)}
    pairs = (pair.partition("=")[::2] for each in described for pair in each.contractions.split())
    return Stemmer(
        folding,
        starts,
        ends,
        frozenset(fold(word for each in described for word in each.elisions.split())),
        "".join(sorted(marks.difference(fold(model.inner_characters)))),
        dict(pairs),
        _common(Rewriter(folding, starts, ends), counts),
        min(each.start_letters for each in described),
        any(each.bare_typing for each in described),
        tokenizer.fingerprint,
    )


def _hosts(
    fold: Rewriter, entries: Iterable[tuple[str, Morphemes]], clitics: Clitics
) -> dict[str, tuple[str, str]]:
    """For each word with clitics, the letters before its host, and the host. Later entries win."""
    found = {}
    for word, morphemes in entries if clitics else ():
        host, _ = clitics.host_of(word, morphemes)
        folded, front, host = fold([word, word[: clitics.host_start(word, morphemes)], host])
        found[folded] = front, host
    return {word: each for word, each in found.items() if each[1] != word}


def _twins_by_capital(words: Iterable[str], capitals: Mapping[str, str]) -> list[tuple[str, str]]:
    """Turkish reads a capital `I` as `ı`, but in `IBM`, or from another keyboard, it is an `i`."""
    pairs = [(big.lower(), small) for small, big in capitals.items() if big.lower() in capitals]
    return [
        (meant + word[1:], read + word[1:])
        for meant, read in pairs
        for word in words
        if word[0] in (meant, read)
    ]


def _is_word(folded: str) -> bool:
    return 0 < len(folded) <= MAX_WORD_CHARACTERS and is_letters(folded.replace("'", ""))


def _folded_shares(fold: Rewriter, shares: Mapping[str, float]) -> dict[str, float]:
    """Those of the commonest words, which come first."""
    total = sum(shares.values())
    folded: defaultdict[str, float] = defaultdict(float)
    for word, share in zip(fold(shares), shares.values(), strict=True):
        folded[word] += share / total if total else 0
    commonest = sorted(folded.items(), key=lambda item: (-item[1], item[0]))[:_MOST_WORDS]
    return {word: share for word, share in commonest if share}


def _folded_pairs(
    fold: Rewriter,
    pairs: Iterable[tuple[str, str]],
    wanted: Container[str],
    shares: Mapping[str, float],
) -> Iterator[tuple[str, str, float]]:
    in_any_case: defaultdict[str, float] = defaultdict(float)
    for word, share in shares.items():
        in_any_case[word.casefold()] += share
    # `ARC` is no form of `arcade`, but its abbreviation.
    pairs = (pair for pair in pairs if not pair[0].isupper() or pair[1].isupper())
    while some := list(islice(pairs, 1 << 16)):
        forms = zip(fold(form for form, _ in some), some, strict=True)
        kept = [(form, spelled, lemma) for form, (spelled, lemma) in forms if form in wanted]
        for (form, spelled, _), lemma in zip(kept, fold(row[2] for row in kept), strict=True):
            if _is_word(lemma):
                yield form, lemma, in_any_case.get(spelled.casefold(), 0)


def _worths(
    lemmas: Mapping[str, str], counts: Mapping[str, float], inferred: Container[str]
) -> dict[str, float]:
    """A lemma is worth as much as all its forms, since each of them ends as it does."""
    if not counts:
        return dict.fromkeys(lemmas, _MOST_WORTH)
    totals: defaultdict[str, float] = defaultdict(float)
    for word, lemma in lemmas.items():
        totals[lemma] += counts.get(word, 0)
    worths = {}
    for word in lemmas:
        share = totals.get(word) or counts.get(word, 0)
        worth = math.sqrt(share / (_SHARE_IF_INFERRED if word in inferred else _SHARE_OF_A_RULE))
        worths[word] = min(max(worth, _LEAST_WORTH), _MOST_WORTH)
    return worths


def _common(stems: Rewriter, counts: Mapping[str, float]) -> frozenset[str]:
    """The fewest stems that make up nearly half of running text."""
    totals: defaultdict[str, float] = defaultdict(float)
    for word, share in counts.items():
        totals[stems.of_folded(word)] += share
    ranked = sorted(totals, key=lambda stem: (-totals[stem], stem))[:_MOST_COMMON]
    covered = accumulate(map(totals.__getitem__, ranked))
    return frozenset(
        stem for stem, share in zip(ranked, covered, strict=True) if share <= _COMMON_SHARE
    )


def _rules_for(
    lemmas: Mapping[str, str], worths: Mapping[str, float], fronts: Mapping[str, Edit]
) -> tuple[Rules, Rules]:
    examples = _start_examples({w: lemma for w, lemma in lemmas.items() if w not in fronts}, worths)
    examples |= {word: Example([fronts[word]], worths[word]) for word in lemmas if word in fronts}
    starts = learn_rules(examples, at_end=False)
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
        is_safe = (
            spread[edit] >= _LEMMAS_TO_A_PREFIX and lemmas.get(new, lemmas[word]) == lemmas[word]
        )
        examples[word] = Example([edit if is_safe else NO_EDIT], worths[word])
    return examples


def _start_edit(word: str, lemma: str) -> Edit:
    shared = shared_start(word, lemma)
    if shared + _SHORTEST_SHARED > len(lemma) or shared + _SHORTEST_SHARED >= len(word):
        return NO_EDIT
    start, lemma_start, size = SequenceMatcher(None, word, lemma).find_longest_match(
        shared, None, shared
    )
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
            if lemmas.get(form := word[:end]) == lemma != form and worths.get(form, 0) > 1:
                edits.append(Edit(word[end:]))
        examples[word] = Example(edits, worths.get(word, _MOST_WORTH))
    return examples
