"""Giving a word that two lexemes can make to the one that would use it most.

A dictionary lists Spanish `marcada` as a lemma, and gives `erupciones` to the rare `erupcionar`.
A lexeme's other forms show how often it would use one more, and that settles both.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import combinations
from math import sqrt
from operator import itemgetter

from morphpiece.io.progress import track
from morphpiece.table.entry import Morphemes
from morphpiece.table.grammar.analogy import Frames
from morphpiece.table.grammar.definition import PARTICLE
from morphpiece.table.grammar.lexicon import LISTED_NAME_SHARE, Lexemes, Usage
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme
from morphpiece.table.rows import Inflection

# A lemma is another lexeme's form unless it is this many times as frequent as that form would be.
_MOST_EXCESS_LISTED = 6.0
_MOST_EXCESS_BY_ANALOGY = 2.5
# Short words are spelled like forms of others by chance, as `casa` is like one of `caso`.
_SHORT_BASE, _MOST_EXCESS_OF_SHORT = 4, 0.5
# A lexeme stands by itself if this share of it is in forms that the other cannot make.
# Several such forms need less.
_OWN_SHARE, _MANY_FORMS = 0.2, 3
# How much likelier than the dictionary's choice a lexeme must be that only analogy offers.
_LEAST_ODDS = 3.0
_MOST_SHORTFALL = 10.0
_CHANGE_ODDS = 0.3
# An outlier is this frequent, this share of its lexeme, and so many times as frequent as expected.
_LEAST_OUTLIER, _OUTLIER_SHARE = 3e-6, 0.75
_OUTLIER_EXCESS, _NAME_EXCESS = 300.0, 20.0
_SHORTEST_MAKER, _LOOKALIKE_EXCESS = 3, 20.0
_UNSEEN_SHARE, _MOST_SHARE = 0.002, 0.6

# A word keeps its split against a bound stem that is up to this many times as frequent.
_MOST_STEM_EXCESS = 10.0

_Slot = tuple[str, str, tuple[str, ...]]
"""A part of speech, a citation ending, and the affixes of a form."""
_Rivals = dict[Lexeme, bool]
"""Each other lexeme that may have a word, and whether a source says so."""


def settle_homographs(
    lexicon: Lexemes,
    frames: Frames,
    rows: Collection[Inflection],
    roots: Collection[str],
    usage: Usage,
) -> None:
    """Lemmas first, since a lexeme that has lost its lemma has little claim to other forms."""
    lost, is_doubted = _restore_lemmas(lexicon), lexicon.paradigms.grammar.doubtful_lemmas
    makers = _makers_of_lone_lemmas(lexicon) if is_doubted else []
    contest = _Contest(lexicon)
    rivals = _rivals(lexicon, frames, rows, contest.families)
    for word, lexeme in makers:
        rivals.setdefault(word, {})[lexeme] = True
    for word, lexeme in lost.items():
        rivals.setdefault(word, {})[lexeme] = True
    words = sorted(rivals, key=lambda word: (-lexicon.frequencies[word], word))
    words = [word for word in words if word not in roots and word.lower() not in roots]
    lemmas = {word for word in words if lexicon.readings[word].lemma == word}
    for word in track(words, "Settling homographs", len(words)):
        if word in lemmas and lexicon.readings[word].lemma == word:
            contest.settle_lemma(word, rivals[word])
    for word in words:
        if lexicon.readings[word].lemma != word:
            contest.settle_form(word, rivals[word])
    contest.free_outliers(usage.frequencies.capital_share)
    if is_doubted:
        contest.free_lookalikes({row.word for row in rows if row.word != row.lemma})


def _makers_of_lone_lemmas(lexicon: Lexemes) -> list[tuple[str, Lexeme]]:
    """Each lemma without forms, with each lexeme of which the grammar makes it.

    Such lemmas join the first word class, so that they may be found to have forms too.
    """
    paradigms, readings = lexicon.paradigms, lexicon.readings
    first_part = next(iter(paradigms.parts))
    for word, lexeme in readings.items():
        if lexeme == (word, UNINFLECTED):
            readings[word] = Lexeme(word, first_part)
    sizes, by_stem = Counter(readings.values()), defaultdict(list)
    for lexeme in sorted(sizes):
        for stem in paradigms.written_stems(lexeme):
            by_stem[stem].append(lexeme)
    lone = (each.lemma for each, size in sizes.items() if size == 1 and each.lemma in readings)
    return [
        (word, lexeme)
        for word in sorted(lone)
        for start, end in combinations(range(len(word) + 1), 2)
        if _SHORTEST_MAKER <= end - start < len(word)
        for lexeme in by_stem.get(word[start:end], ())
        if lexeme.lemma != word and paradigms.affixes(word, lexeme)
    ]


def _restore_lemmas(lexicon: Lexemes) -> dict[str, Lexeme]:
    """Each lexeme starts with its lemma. Gives the readings that those words had before."""
    families, lost = lexicon.families(), {}
    for lexeme in sorted(families, key=lambda each: (-families[each], each)):
        held = lexicon.readings.get(lexeme.lemma, lexeme)
        if held.lemma != lexeme.lemma:
            lost[lexeme.lemma] = held
            lexicon.readings[lexeme.lemma] = lexeme
    return lost


def _rivals(
    lexicon: Lexemes, frames: Frames, rows: Iterable[Inflection], lexemes: Collection[Lexeme]
) -> dict[str, _Rivals]:
    rivals: defaultdict[str, _Rivals] = defaultdict(dict)
    by_lemma = defaultdict(list)
    for lexeme in filter(lexicon.paradigms.inflects, lexemes):
        by_lemma[lexeme.lemma].append(lexeme)
        if lexicon.paradigms.is_name(lexeme):
            continue
        for word in frames.possible_forms(lexeme):
            if lexicon.readings.get(word, lexeme) != lexeme and word != lexeme.lemma:
                rivals[word][lexeme] = False
    for row in rows:
        for lexeme in by_lemma.get(row.lemma, ()) if row.word != row.lemma else ():
            if lexicon.readings.get(row.word, lexeme) != lexeme:
                rivals[row.word][lexeme] = True
    return rivals


class _Contest:
    def __init__(self, lexicon: Lexemes) -> None:
        self._lexicon, self._paradigms = lexicon, lexicon.paradigms
        self.families = defaultdict(float, lexicon.families())
        self._forms: defaultdict[Lexeme, dict[str, None]] = defaultdict(dict)
        shares: defaultdict[_Slot, float] = defaultdict(float)
        weights: defaultdict[_Slot, float] = defaultdict(float)
        for word, lexeme in lexicon.readings.items():
            self._forms[lexeme][word] = None
            if word != lexeme.lemma and (slot := self._slot(word, lexeme)):
                # A rare lexeme is seen in few forms, each of which then seems a large share.
                weight = sqrt(self.families[lexeme])
                shares[slot] += weight * lexicon.frequencies[word] / self.families[lexeme]
                weights[slot] += weight
        self._shares = {slot: min(shares[slot] / weights[slot], _MOST_SHARE) for slot in shares}

    def settle_lemma(self, lemma: str, rivals: _Rivals) -> None:
        lexeme, frequencies = self._lexicon.readings[lemma], self._lexicon.frequencies
        if lexeme.part == PARTICLE:
            return
        words = [word for word in self._forms[lexeme] if self._lexicon.readings[word] == lexeme]
        claims = []
        for rival, is_listed in rivals.items():
            if not self._expected(lemma, rival):
                continue
            shared = [word for word in words if self._expected(word, rival)]
            seen = sum(frequencies[word] for word in shared)
            own_forms = min(len(words) - len(shared), _MANY_FORMS)
            is_slight = seen >= (1 - _OWN_SHARE / max(1, own_forms)) * self.families[lexeme]
            if is_slight and (is_listed or own_forms < _MANY_FORMS):
                expected = sum(self._expected(word, rival) for word in shared)
                odds = self._most_excess(rival, is_listed) * expected / seen
                claims.append((odds, rival, shared))
        if claims and (best := max(claims))[0] >= 1:
            for word in best[2]:
                self._move(word, best[1])

    def settle_form(self, word: str, rivals: _Rivals) -> None:
        lexeme, seen = self._lexicon.readings[word], self._lexicon.frequencies[word]
        if not self._slot(word, lexeme):
            return  # an irregular form has nothing to be judged by, so the dictionary is believed
        held = self._expected(word, lexeme) * self._plainness(word, lexeme)
        claims = [(held, lexeme)]
        for rival, is_listed in rivals.items():
            plainness = self._plainness(word, rival)
            claim = self._expected(word, rival) * plainness
            # Analogy must explain what the dictionary cannot, and foretell no more than is seen.
            explains = _LEAST_ODDS * held < plainness * min(claim, seen)
            if is_listed or (explains and claim < _MOST_SHORTFALL * seen):
                claims.append((claim, rival))
        self._move(word, max(claims, key=itemgetter(0))[1])

    def free_outliers(self, capital_share: Callable[[str], float]) -> None:
        """A common word is no form of a lexeme that is hardly used otherwise: `paulo`, `paular`."""
        frequencies = self._lexicon.frequencies
        common = (word for word in self._lexicon.readings if frequencies[word] >= _LEAST_OUTLIER)
        for word in sorted(common, key=lambda word: (-frequencies[word], word)):
            lexeme, seen = self._lexicon.readings[word], frequencies[word]
            # The lemma counts even where another lexeme has it, which then shares its stem.
            family = max(self.families[lexeme], seen + frequencies.get(lexeme.lemma, 0.0))
            if word == lexeme.lemma or seen < _OUTLIER_SHARE * family:
                continue
            may_be_name = word.islower() and capital_share(word) >= LISTED_NAME_SHARE
            excess = _NAME_EXCESS if may_be_name else _OUTLIER_EXCESS
            if self._slot(word, lexeme) and seen > excess * self._expected(word, lexeme):
                self._move(word, Lexeme(word, UNINFLECTED))

    def free_lookalikes(self, listed: Collection[str]) -> None:
        """Without capitals to go by, a name shows only by being too frequent for a form."""
        forms = [
            (word, lexeme, bool(affixes.prefixes))
            for word, lexeme in sorted(self._lexicon.readings.items())
            if word != lexeme.lemma and (affixes := self._paradigms.affixes(word, lexeme))
        ]
        # A first letter says too little, unless the lexeme is known to take prefixes.
        prefixed = {lexeme for word, lexeme, has_prefix in forms if has_prefix and word in listed}
        for word, lexeme, has_prefix in forms:
            expected = self._expected(word, lexeme) * self._plainness(word, lexeme)
            is_likely = self._lexicon.frequencies[word] <= _LOOKALIKE_EXCESS * expected
            if word not in listed and not (is_likely and (lexeme in prefixed or not has_prefix)):
                self._move(word, Lexeme(word, UNINFLECTED))

    def _plainness(self, word: str, lexeme: Lexeme) -> float:
        """Each change of the stem makes a reading less likely."""
        affixes = self._paradigms.affixes(word, lexeme)
        return _CHANGE_ODDS**affixes.changes if affixes else 0.0

    def _most_excess(self, rival: Lexeme, is_listed: bool) -> float:
        if is_listed:
            return _MOST_EXCESS_LISTED
        is_short = len(self._paradigms.base(rival)) <= _SHORT_BASE
        return _MOST_EXCESS_OF_SHORT if is_short else _MOST_EXCESS_BY_ANALOGY

    def _expected(self, word: str, lexeme: Lexeme) -> float:
        """How frequent the word would be as a form of the lexeme, going by its other forms."""
        if not (slot := self._slot(word, lexeme)):
            return 0.0
        own = self._lexicon.frequencies[word] if self._lexicon.readings[word] == lexeme else 0.0
        share = self._shares.get(slot, _UNSEEN_SHARE)
        return max(self.families[lexeme] - own, 0.0) * share / (1 - share)

    def _slot(self, word: str, lexeme: Lexeme) -> _Slot | None:
        if not (affixes := self._paradigms.affixes(word, lexeme)):
            return None
        morphemes = affixes.prefixes + affixes.suffixes
        if not (morphemes or self._paradigms.grammar.bound_stems):
            return None
        return lexeme.part, self._paradigms.citation(lexeme), morphemes

    def _move(self, word: str, lexeme: Lexeme) -> None:
        frequency = self._lexicon.frequencies[word]
        self.families[self._lexicon.readings[word]] -= frequency
        self.families[lexeme] += frequency
        self._lexicon.readings[word] = lexeme
        self._forms[lexeme][word] = None


def settle_clashes(splits: dict[str, Morphemes], lexicon: Lexemes) -> None:
    """A split word may be spelled like a stem of others, which must have the same ids alone.

    Where both stand, the word's split will later take the stem's place in the other words.
    """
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
        if can_stand_in and used <= _MOST_STEM_EXCESS * weight:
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
