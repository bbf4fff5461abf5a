"""Terms word by word, for queries that must match every word, or a phrase."""

import sys
from copy import copy
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from morphpiece.errors import MorphPieceError
from morphpiece.search.terms import Terms


class Word(NamedTuple):
    stem: str
    """What a query asks for."""
    terms: tuple[str, ...]
    """What an index holds: the stem and the roots, in each way that they are typed."""
    start: int
    end: int


class Words:
    """A text's words, in order. No two overlap, so each takes one position in an index."""

    def __init__(self, terms: Terms) -> None:
        self._given, self._terms = terms, copy(checked_terms(terms))
        # A stem's first letters help to rank, but `part` must not match `party`.
        self._terms._stemmer = replace(terms._stemmer, start_letters=sys.maxsize, bare_typing=False)

    def __call__(self, text: str) -> list[Word]:
        groups = [list(group) for _, group in groupby(self._terms.spans(text), itemgetter(1))]
        words = []
        for at, group in enumerate(groups):
            limit = groups[at + 1][0][1] if at + 1 < len(groups) else len(text)
            # An address, or a pair of Chinese letters, is found as the phrase of its parts.
            if own := [span for span in group if span[2] <= limit]:
                stem, start, end = own[0]
                terms = as_typed(self._given, [span[0] for span in own])
                words.append(Word(stem, terms, start, end))
        return words

    def __reduce__(self) -> tuple[type["Words"], tuple[Terms]]:
        return Words, (self._given,)


def as_typed(terms: Terms, folded: list[str]) -> tuple[str, ...]:
    """Each once, and also without accents where people often leave them out."""
    bare = terms._bare(folded) if terms._stemmer.bare_typing else []
    return tuple(dict.fromkeys(filter(None, folded + bare)))


def checked_terms(terms: object) -> Terms:
    if not isinstance(terms, Terms):
        raise MorphPieceError(f'expected Terms, as in Terms("finnish"), not {type(terms).__name__}')
    return terms
