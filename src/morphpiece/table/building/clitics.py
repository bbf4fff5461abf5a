"""The stages around the grammar's: taking clitics off the words, and putting them back."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from heapq import nlargest
from itertools import chain

from morphpiece.core.letters import caseless, shared_letters, shared_start
from morphpiece.core.morphemes import MAX_MORPHEMES, Role, bare, role_of
from morphpiece.table.clitics import Peeling
from morphpiece.table.entry import Entry, Morphemes
from morphpiece.table.grammar.definition import Grammar
from morphpiece.table.grammar.hosts import Hosts, find_hosts
from morphpiece.table.grammar.lexicon import Usage, frequent_words
from morphpiece.table.report import BuildReport
from morphpiece.table.rows import Derivation, Inflection, Row, Segmentation
from morphpiece.table.sources.frequencies import Frequencies

SOURCE = "clitics"
# A host that no source has, such as a name, is a root if it is this frequent.
_LEAST_NEW_HOST = 3e-7
_NOUN_SHARE = 0.1

# Letters look like a clitic if they make this share of the commonest words out of other words.
_TELLING_WORDS, _LONGEST_CLITIC = 20_000, 3
_TELLING_SHARE, _LEAST_HOSTS = 0.025, 50


def take_off_clitics(
    rows: list[Row], grammar: Grammar, usage: Usage, corrected: Iterable[str], report: BuildReport
) -> Hosts:
    """Leaves the rows of hosts in the list."""
    rules, frequent = grammar.clitic_rules, frequent_words(usage.frequencies, grammar)
    given = {caseless(row.word) for row in rows if isinstance(row, Segmentation)}
    for word, morphemes in rules.splits.items():
        if word not in given:
            given.add(word)
            rows.append(Segmentation(word, morphemes, True, SOURCE, 0))
    whole = given.union(corrected, grammar.roots, usage.function_words)
    # A word that was given with its clitics takes no more.
    closed = {row.word for row in rows if _has_clitics(row, grammar)} - rules.splits.keys()

    def peelings(word: str) -> list[Peeling]:
        found = grammar.clitics.peelings(word)
        return [each for each in found if each.host not in closed and rules.allow(each)]

    known = _unlist(rows, grammar, whole, report)
    lemmas = {caseless(row.lemma): row.lemma for row in rows if isinstance(row, Inflection)}
    for row in rows:
        lemmas[caseless(row.word)] = row.lemma if isinstance(row, Inflection) else row.word
        if isinstance(row, Derivation):
            lemmas.setdefault(caseless(row.parent), row.parent)
    known = {word: each for word, each in known.items() if word not in lemmas}
    believed = {word for word, lemma in lemmas.items() if rules.is_inflected(word, lemma)}
    hosts = find_hosts(
        frequent,
        peelings,
        lemmas,
        whole=whole,
        known=known,
        believed=believed,
        inflections=rules.inflections,
    )
    hosts.nouns.update(_nouns(hosts, frequent, rules.nominal))
    if not frequent:
        hosts.peeled.update(known)

    def is_host(row: Row) -> bool:
        if row.word in hosts.peeled or (isinstance(row, Inflection) and row.lemma in hosts.peeled):
            report.drop(row, "another word with clitics")
            return False
        return True

    rows[:] = filter(is_host, rows)
    return hosts


def _nouns(hosts: Hosts, shares: Mapping[str, float], nominal: frozenset[str]) -> Iterator[str]:
    as_noun: defaultdict[str, float] = defaultdict(float)
    for word, (before, host, after) in hosts.peeled.items():
        if not nominal.isdisjoint(before + after):
            as_noun[host] += shares[word]
    return (host for host, share in as_noun.items() if share >= _NOUN_SHARE * hosts.shares[host])


def _has_clitics(row: Row, grammar: Grammar) -> bool:
    return isinstance(row, Segmentation) and not grammar.clitics.morphemes.isdisjoint(row.pieces)


def _unlist(
    rows: list[Row], grammar: Grammar, whole: set[str], report: BuildReport
) -> dict[str, Peeling]:
    """Where a source lists a form with its clitics, its host takes the row."""
    forms: defaultdict[str, set[str]] = defaultdict(set)
    for row in rows:
        if isinstance(row, Inflection):
            forms[row.lemma].update((row.lemma, row.word))
    known: dict[str, Peeling] = {}
    kept = []
    for row in rows:
        if not isinstance(row, Inflection) or row.word in whole:
            kept.append(row)
        elif (peeling := _listed_clitics(row, forms[row.lemma], grammar)) is None:
            # A source may stack clitics in an order that the slots do not allow.
            pieces = chain.from_iterable(map(grammar.clitics.unstacked, row.pieces))
            kept.append(row._replace(pieces=tuple(pieces)) if row.pieces else row)
        else:
            known.setdefault(row.word, peeling)
            if peeling.host in forms[row.lemma] or row.pieces:
                report.drop(row, "the same form with clitics")
            else:
                forms[row.lemma].add(peeling.host)
                kept.append(row._replace(word=peeling.host))
    rows[:] = kept
    return known


def _listed_clitics(row: Inflection, forms: set[str], grammar: Grammar) -> Peeling | None:
    """A source shows clitics as prefixes, or by a lemma that lacks them."""
    if row.word == row.lemma:
        return None
    rules, shown = grammar.clitic_rules, "".join(p[:-1] for p in row.pieces if p.endswith("#"))
    if row.pieces and not shown:
        return None
    stacked = grammar.clitics.written_as(shown)

    def is_shown(each: Peeling) -> bool:
        if not (rules.inflections.isdisjoint(each.after) and rules.allow(each)):
            return False
        if each.after and (each.host not in forms or row.lemma.endswith(bare(each.after[-1]))):
            return False
        if shown:
            return each.before in stacked
        if not rules.inflections.isdisjoint(each.before):
            return False
        is_own = each.before and row.lemma.startswith(bare(each.before[0]))
        is_own = is_own or shared_letters(each.host, row.lemma) < shared_letters(
            row.word, row.lemma
        )
        return not each.before or each.host in forms or (not is_own and len(each.host) > 1)

    def likeness(each: Peeling) -> tuple[bool, int, bool]:
        return each.host in forms, shared_start(each.host, row.lemma), bool(each.after)

    return max(filter(is_shown, grammar.clitics.peelings(row.word)), key=likeness, default=None)


def with_clitics(
    entries: Iterable[Entry], hosts: Hosts, given: Container[str], report: BuildReport
) -> Iterator[Entry]:
    """The entries, and one for each word that is one of them with clitics. `given` ones stand."""
    splits: dict[str, Morphemes] = {}
    for entry in entries:
        word, morphemes = entry[:2]
        if word in hosts.nouns and role_of(morphemes[0]) is Role.PREFIX and word not in given:
            morphemes = (word,)
        splits[word] = morphemes
        yield entry._replace(morphemes=morphemes)
    for word in sorted(hosts.peeled, key=lambda word: (len(word), word)):
        before, host, after = hosts.peeled[word]
        is_caseless = host == host.upper()  # or else it may be a name
        if host not in splits and is_caseless and hosts.shares.get(host, 0) >= _LEAST_NEW_HOST:
            splits[host] = (host,)
            yield Entry(host, (host,), SOURCE)
        morphemes = before + splits.get(host, ()) + after
        if word not in splits and host in splits and len(morphemes) <= MAX_MORPHEMES:
            report.clitic_words += 1
            splits[word] = morphemes
            yield Entry(word, morphemes, SOURCE)


def unsplit_clitics(table: Mapping[str, Morphemes], frequencies: Frequencies) -> list[str]:
    """Letters that stand before or after many of the table's words, where it does not cut."""
    shares = frequencies.shares
    commonest = nlargest(_TELLING_WORDS, shares, key=shares.__getitem__)
    found: Counter[str] = Counter()
    for word in commonest:
        morphemes = table.get(word, (word,))
        for size in range(1, min(_LONGEST_CLITIC, len(word) - 3) + 1):
            for name, host, edge in (
                (f"{word[:size]}#", word[size:], morphemes[0]),
                (f"#{word[-size:]}", word[:-size], morphemes[-1]),
            ):
                if role_of(edge) is Role.STEM and shares.get(host, 0) > shares[word]:
                    found[name] += host in table
    least = max(_LEAST_HOSTS, _TELLING_SHARE * len(commonest))
    return [name for name, count in found.most_common() if count >= least]
