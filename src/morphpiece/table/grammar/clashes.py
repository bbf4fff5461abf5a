"""Words that are split, and spelled like a stem of other words too.

A stem has the same ids wherever it stands, alone as well, so one of the two must give way.
"""

from collections import defaultdict

from morphpiece.table.grammar.lexemes import Lexemes
from morphpiece.table.grammar.segmenter import Morphemes

# A word keeps its split against a bound stem that is up to this many times as frequent.
_MOST_EXCESS = 10.0


def settle_clashes(splits: dict[str, Morphemes], lexicon: Lexemes) -> None:
    """Where both stand, the word's split will later take the stem's place in the other words."""
    users = defaultdict(list)
    for word, split in splits.items():
        for stem in split:
            if splits.get(stem, (stem,)) != (stem,):
                users[stem].append(word)
    families, stem_of = lexicon.families(), lexicon.paradigms.stem
    lemmas = {stem_of(each): each.lemma for each in sorted(families, key=families.__getitem__)}
    for stem in sorted(users):
        used = sum(lexicon.frequencies[word] for word in users[stem])
        lexeme, lemma = lexicon.readings[stem], lemmas.get(stem, stem)
        # A lemma that stays whole would part from all its forms.
        weight = families[lexeme] if lexeme.lemma == stem else lexicon.frequencies[stem]
        cited = splits.get(lemma, ())
        can_stand_in = lemma != stem and lemma not in users and cited[:1] == (stem,)
        if can_stand_in and used <= _MOST_EXCESS * weight:
            # Russian `статья` stands for its own stem, which is spelled like the verb `стать`.
            for word in users[stem]:
                splits[word] = _with_lemma(splits[word], cited, lemma)
        elif used > weight or stem in splits[stem]:
            splits[stem] = (stem,)


def _with_lemma(split: Morphemes, cited: Morphemes, lemma: str) -> Morphemes:
    """`cited` is the lemma's own split: its stem, and then its ending."""
    if split[-len(cited) :] == cited:
        split = (*split[: -len(cited)], lemma)
    return tuple(lemma if each == cited[0] else each for each in split)
