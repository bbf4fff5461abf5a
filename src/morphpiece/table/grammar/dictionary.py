"""From a dictionary's rows of lemmas and forms to one lexeme for each word."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from morphpiece.io.progress import track
from morphpiece.table.grammar.definition import ADVERB, PARTICLE, Grammar
from morphpiece.table.grammar.lemma_index import Lemma, LemmaIndex
from morphpiece.table.grammar.paradigms import UNINFLECTED, Lexeme, Paradigms
from morphpiece.table.grammar.ranking import choose
from morphpiece.table.rows import Inflection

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
_HOMOGRAPH_EXCESS = 4
# A regular form beats an irregular one, unless its lemma is so much rarer.
_FITTING_ODDS = 100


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
            fits, weight = is_name or row.lemma in inflected, own / _HOMOGRAPH_EXCESS
        else:
            fits = any(paradigms.affixes(row.word, each) for each in paradigms.lexemes(row.lemma))
            weight = frequency(row.lemma) if row.word in inflected else own
        return weight * (_FITTING_ODDS if fits else 1), row.lemma

    for word, others in rivals.items():
        best[word] = max((best[word], *others.values()), key=merit)
    return best


def lemmas_of(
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


def with_parts(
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


def readings_by_grammar(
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
