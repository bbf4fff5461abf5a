"""From a dictionary's rows of lemmas and forms to each word's lexeme and frequency."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import islice

import regex

from morphpiece.core.letters import caseless
from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.io.progress import track
from morphpiece.table.grammar.definition import ADVERB, PARTICLE, Grammar
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme, Paradigms
from morphpiece.table.grammar.ranking import Lemma, LemmaIndex, choose
from morphpiece.table.rows import Inflection
from morphpiece.table.sources.frequencies import Frequencies

# Enough to fill a table once names, foreign words and misspellings have dropped out.
MOST_WORDS = 260_000
NAME_SHARE = 0.5
"""A word that has a capital this often is a name wherever it has one."""
LISTED_NAME_SHARE = 0.05
"""The same for a word that a dictionary lists as a name too."""

_LEAST_WRITTEN = 3
# A dictionary in which fewer of the words are inflected is a list of lemmas.
_LEAST_FORM_SHARE = 0.05

# By the tags of UniMorph and Universal Dependencies.
_TAGS = {
    "noun": "N NOUN PROPN",
    "verb": "V VERB V.PTCP V.CVB V.MSDR",
    "adjective": "ADJ",
    ADVERB: "ADV",
    PARTICLE: "ADP AUX CCONJ CONJ DET PART PRON SCONJ",
}
_PARTS = {tag: part for part, tags in _TAGS.items() for tag in tags.split()}
_MOST_VOTES = 24
# A lemma with this many forms is a verb that a participle or a clitic's host may belong to.
_VERB_FORMS, _HOST_FORMS = 3, 6
# A lemma that is spelled like a form of another (casa, casar) wins if it is this much commoner.
HOMOGRAPH_EXCESS = 4
# A regular form beats an irregular one, unless its lemma is so much rarer.
_FITTING_ODDS = 100

# After a word or a comma, a capital belongs to the word and not to the sentence.
_INNER_WORD = regex.compile(r"(?<=[\p{Ll},] )\p{L}+")
_SWISS_SS = regex.compile(r"(?:ei|ie|au|äu|eu)ss")
# The guess from a lexeme's other forms weighs as much as this many occurrences in the text.
_GUESS_WEIGHT = 2
# Below this share, a name is left to be read as the capitalised form of a common word.
LEAST_NAME_SHARE = 0.3
LEAST_RIVAL_SHARE = 0.02
_MOST_FORM_SHARE = 0.7
_UNSURE_SHARE = 0.1


@dataclass(frozen=True)
class Usage:
    """What frequencies and texts show of how a language's words are used."""

    language: str
    frequencies: Frequencies
    written: Counter[str]
    """How often each spelling stands inside a sentence."""
    function_words: frozenset[str]

    @classmethod
    def of(cls, language: str, frequencies: Frequencies, texts: Iterable[str] = ()) -> "Usage":
        written = Counter(word for text in texts for word in _INNER_WORD.findall(text))
        return cls(language, frequencies, written, function_words(language))

    def is_name(self, unlisted: str) -> bool:
        """For a folded word that no dictionary has. Texts give listed ones capitals in titles."""
        capitalised, small = self.written[unlisted.title()], self.written[unlisted]
        if capitalised + small >= _LEAST_WRITTEN and not (capitalised and small):
            return capitalised > 0
        return self.frequencies.capital_share(unlisted) >= NAME_SHARE


def frequent_words(frequencies: Frequencies, grammar: Grammar) -> dict[str, float]:
    """The folded words to analyse, the most frequent first."""
    ranked = sorted(frequencies.shares.items(), key=lambda item: (-item[1], item[0]))
    # A word in the second spelling is given the split that it has in the first.
    barred = {"#", *"".join(grammar.second_spelling.values())} - {*"".join(grammar.second_spelling)}
    words = (
        (word, share)
        for word, share in ranked
        if grammar.word.fullmatch(word)
        and len(word) <= MAX_WORD_CHARACTERS
        and barred.isdisjoint(word)
    )
    return dict(islice(words, MOST_WORDS))


def function_words(language: str) -> frozenset[str]:
    lists = files("morphpiece.table.grammar").joinpath("function_words.toml").read_text("utf-8")
    return frozenset(tomllib.loads(lists).get(language, "").split())


@dataclass
class Lexemes:
    paradigms: Paradigms
    readings: dict[str, Lexeme] = field(default_factory=dict)
    frequencies: dict[str, float] = field(default_factory=dict)
    """Of each word in `readings`, as it is cased there."""

    def add(self, word: str, lexeme: Lexeme, frequency: float) -> None:
        self.readings[word] = lexeme
        self.frequencies[word] = frequency

    def families(self) -> dict[Lexeme, float]:
        """Each lexeme's frequency, summed over its forms."""
        total: defaultdict[Lexeme, float] = defaultdict(float)
        for word, lexeme in self.readings.items():
            total[lexeme] += self.frequencies[word]
        return dict(total)

    def unknown(self, frequencies: Mapping[str, float]) -> dict[str, float]:
        """The folded words that have no reading in any spelling."""
        known = set(map(caseless, self.readings))
        return {word: share for word, share in frequencies.items() if word not in known}


def listed_readings(
    chosen: Mapping[str, Inflection],
    forms: Sequence[Inflection],
    frequent: Mapping[str, float],
    paradigms: Paradigms,
    usage: Usage,
) -> dict[str, Lexeme]:
    """The lexeme of each form, and of each lemma that has no row of its own."""
    lemmas = _lemmas_of(chosen, frequent, paradigms.grammar)
    for word, lemma in lemmas.items():
        is_recased = word != lemma and word.lower() == lemma.lower()
        is_name = word.istitle() and not (
            paradigms.grammar.inflected_names or paradigms.capital_parts
        )
        if is_recased or is_name or word.lower() in usage.function_words:
            lemmas[word] = word
    readings = _with_parts(lemmas, chosen, forms, paradigms)
    for lexeme in sorted(set(readings.values())):
        readings.setdefault(lexeme.lemma, lexeme)
    for row in forms:
        if row.lemma not in readings:
            readings[row.lemma] = Lexeme(row.lemma, UNINFLECTED)
    if sum(word != lemma for word, lemma in lemmas.items()) < _LEAST_FORM_SHARE * len(lemmas):
        readings |= _readings_by_grammar(readings, frequent, paradigms)
    listed = (word for word in sorted(usage.function_words) if word in readings or word in frequent)
    return readings | {word: Lexeme(word, PARTICLE) for word in listed}


def best_rows(
    rows: Sequence[Inflection], paradigms: Paradigms, frequency: Callable[[str], float]
) -> dict[str, Inflection]:
    """For each word, the row whose lemma the grammar and the frequencies speak for."""
    best: dict[str, Inflection] = {}
    rivals: defaultdict[str, dict[str, Inflection]] = defaultdict(dict)
    inflected = {row.lemma for row in rows if row.word != row.lemma}
    for row in rows:
        if best.setdefault(row.word, row).lemma != row.lemma:
            rivals[row.word].setdefault(row.lemma, row)
    # A word that is in dispute would lend a rare lemma all its weight (era: ser, erar).
    undisputed: defaultdict[str, float] = defaultdict(float)
    for word, row in best.items():
        if word not in rivals and word not in inflected:
            undisputed[row.lemma] += frequency(word) if word != row.lemma else 0.0

    def merit(row: Inflection) -> tuple[float, str]:
        own = frequency(row.lemma) + undisputed.get(row.lemma, 0.0)
        if row.word == row.lemma:
            is_name = row.word[0].isupper() and not paradigms.capital_parts
            fits, weight = is_name or row.lemma in inflected, own / HOMOGRAPH_EXCESS
        else:
            fits = any(paradigms.affixes(row.word, each) for each in paradigms.lexemes(row.lemma))
            weight = frequency(row.lemma) if row.word in inflected else own
        return weight * (_FITTING_ODDS if fits else 1), row.lemma

    for word, others in rivals.items():
        best[word] = max((best[word], *others.values()), key=merit)
    return best


def _lemmas_of(
    rows: Mapping[str, Inflection], unlisted: Iterable[str], grammar: Grammar
) -> dict[str, str]:
    """Each word's lemma, once the grammar has set the dictionary right."""
    lemmas = {word: row.lemma for word, row in rows.items()}
    if grammar.hosts:
        lemmas |= _lemmas_of_hosts({*lemmas, *unlisted}, lemmas, grammar)
    forms = Counter(lemmas.values())
    corrected = {}
    for lemma in forms:
        verbs = (rule(lemma) for rule in grammar.participles if rule.pattern.search(lemma))
        corrected[lemma] = next((verb for verb in verbs if forms[verb] >= _VERB_FORMS), lemma)
        for rule in grammar.respelled_lemmas:
            corrected[lemma] = rule(corrected[lemma]) or lemma
    return {word: corrected[lemma] for word, lemma in lemmas.items()}


def _lemmas_of_hosts(
    words: Collection[str], lemmas: Mapping[str, str], grammar: Grammar
) -> dict[str, str]:
    """A verb with clitics, which the dictionary lacks or takes for a lemma, has its host's."""
    forms = Counter(lemmas.values())
    found = {}
    for word in sorted(words):
        if forms[lemmas.get(word, word)] < _HOST_FORMS:
            hosts = (rule(word) for rule in grammar.hosts if rule.pattern.search(word))
            verbs = (lemmas[host] for host in hosts if host in lemmas)
            if verb := next((verb for verb in verbs if forms[verb] >= _HOST_FORMS), None):
                found[word] = verb
    return found


def _with_parts(
    lemmas: Mapping[str, str],
    rows: Mapping[str, Inflection],
    every_row: Iterable[Inflection],
    paradigms: Paradigms,
) -> dict[str, Lexeme]:
    """Give each word the part of speech of its row, or the one that explains its lemma's forms."""
    lost = defaultdict(set)  # a form that went to another lemma still shows this one's part
    for row in every_row:
        if lemmas[row.word] != row.lemma:
            lost[row.lemma].add(row.word)
    readings, untagged = {}, defaultdict(list)
    for word, lemma in lemmas.items():
        part = _tagged_part(rows[word]) if word in rows and rows[word].lemma == lemma else None
        if part and (part in paradigms.parts or (part in (ADVERB, PARTICLE) and word == lemma)):
            readings[word] = Lexeme(lemma, part)
        else:
            untagged[lemma].append(word)
    for lemma, words in track(untagged.items(), "Finding word classes", len(untagged)):
        lexeme = _likeliest_lexeme(lemma, [*words, *lost.get(lemma, ())], paradigms)
        readings.update(dict.fromkeys(words, lexeme))
    return readings


def _tagged_part(row: Inflection) -> str | None:
    return _PARTS.get(row.features.partition(";")[0])


def _likeliest_lexeme(lemma: str, words: list[str], paradigms: Paradigms) -> Lexeme:
    voters = sorted(word for word in words if word != lemma)
    voters = voters[:: 1 + len(voters) // _MOST_VOTES]
    votes = {
        lexeme: sum(
            1 / (1 + affixes.changes)
            for word in voters
            if (affixes := paradigms.affixes(word, lexeme))
        )
        for lexeme in paradigms.lexemes(lemma)
    }
    best = max(votes, key=votes.__getitem__, default=None)
    is_only_class = bool(voters) and len(paradigms.parts) == 1
    if best and (votes[best] or best.part in paradigms.capital_parts or is_only_class):
        return best
    return Lexeme(lemma, UNINFLECTED)


def _readings_by_grammar(
    listed: Mapping[str, Lexeme], frequencies: Mapping[str, float], paradigms: Paradigms
) -> dict[str, Lexeme]:
    """For a list of bare lemmas: the likeliest lexeme of each word that the rules can make."""
    lexemes = {
        (paradigms.base(lexeme), lexeme.part): lexeme
        for known in sorted(set(listed.values()))
        for lexeme in (paradigms.lexemes(known.lemma) if known.part == UNINFLECTED else [known])
        if paradigms.inflects(lexeme)
    }
    index = LemmaIndex((Lemma(*base) for base in lexemes), paradigms.suffixes)
    words = track(frequencies, "Reading words by the grammar", len(frequencies))
    found = {word: index.readings(word) for word in words if word not in listed}
    readings = {}
    for word, best in choose(found, frequencies).best.items():
        lexeme = lexemes[best.lemma, best.word_class]
        readings[word.capitalize() if lexeme.lemma[0].isupper() else word] = lexeme
    own = {lexeme.lemma: lexeme for lexeme in readings.values()}
    return readings | own


def weighed_lexicon(
    readings: Mapping[str, Lexeme],
    frequency: Callable[[str], float],
    usage: Usage,
    paradigms: Paradigms,
) -> Lexemes:
    """The lexicon of `readings`, less the spellings that a rival leaves too small a share."""
    rivals, written = defaultdict(list), usage.written
    for word in sorted(readings):
        rivals[caseless(word)].append(word)
    # What a lexeme is sure of: the forms that no other lexeme spells alike.
    sure: defaultdict[Lexeme, float] = defaultdict(lambda: 1e-8)
    for words in rivals.values():
        if len(lexemes := {readings[word] for word in words}) == 1:
            sure[lexemes.pop()] += frequency(words[0])

    # Every form of a common word may be some surname's too, and a name is the less likely.
    common: defaultdict[Lexeme, float] = defaultdict(float)
    for word in sorted(readings) if not paradigms.capital_parts else ():
        common[readings[word]] += frequency(word) if word.islower() else 0.0
    lexicon = Lexemes(paradigms)
    for words in rivals.values():
        if len(words) == 1:
            lexicon.add(words[0], readings[words[0]], frequency(words[0]))
            continue
        guesses = [
            max(sure[lexeme], _UNSURE_SHARE * (common[lexeme] - frequency(word)))
            * _plausibility(word, lexeme)
            for word, lexeme in ((word, readings[word]) for word in words)
        ]
        total = _GUESS_WEIGHT + sum(written[word] for word in words)
        for word, guess in zip(words, guesses, strict=True):
            share = (written[word] + _GUESS_WEIGHT * guess / sum(guesses)) / total
            if paradigms.is_name(readings[word]) and _is_name_in_use(word, readings, common, usage):
                share = max(share, usage.frequencies.capital_share(word), LEAST_NAME_SHARE)
            if share >= _least_share(word, readings, paradigms):
                lexicon.add(word, readings[word], share * frequency(words[0]))
    return lexicon


def _is_name_in_use(
    name: str, readings: Mapping[str, Lexeme], common: Mapping[Lexeme, float], usage: Usage
) -> bool:
    """It is seen with its capital, or is too frequent for the form that it is spelled like."""
    rival, seen = readings.get(name.lower()), usage.frequencies.of(name)
    if rival and rival.lemma != name.lower() and seen > _MOST_FORM_SHARE * common.get(rival, 0.0):
        return True
    return usage.frequencies.capital_share(name) >= LISTED_NAME_SHARE


def _least_share(word: str, readings: Mapping[str, Lexeme], paradigms: Paradigms) -> float:
    """Where nouns have capitals, a dictionary lists nearly every word as a noun too."""
    if not paradigms.capital_parts:
        return 0.0 if word.islower() else LEAST_NAME_SHARE
    lemma = readings[word].lemma
    small = readings.get(lemma.lower())
    # A verb has all the forms of its noun in -e (`Frage`, `Fragen`), so no share could show it.
    is_verbal_noun = not word.islower() and lemma.endswith("e") and small and small.part == "verb"
    return 0.0 if is_verbal_noun else LEAST_RIVAL_SHARE


def _plausibility(word: str, lexeme: Lexeme) -> float:
    """Folding makes ß and ss alike. The standard has ß after a diphthong, or as its lemma does."""
    is_variant = _SWISS_SS.search(word) or ("ß" in word) != ("ß" in lexeme.lemma)
    return 0.05 if is_variant else 1.0
