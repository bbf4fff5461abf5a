"""Learning the fallback's pieces: by merging pairs, or with SentencePiece's unigram trainer."""

import heapq
import io
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from typing import Any

from morphpiece.core.pretokenize import Unit, continued
from morphpiece.core.vocabulary import Kind, Token
from morphpiece.errors import require_extra

# A piece is its text behind one character for its kind: strings hash far faster than tuples.
Pair = tuple[str, str]

_SCALE = 100
_WORD_START = "▁"
_LEAST_WORDS = 10
_MOST_OCCURRENCES = 2_000_000  # the trainer's time grows with the counts
_PRIVATE_USE = 0xF0000


def learn_merges(
    counts: Mapping[Unit, int], places: Callable[[Unit], Sequence[int]]
) -> Iterator[Token]:
    """Each new token in turn, until no pair recurs. `places` are where a unit may be cut.

    Of two pairs that are equally common, the first by kind and then by code points wins.
    """
    weights = list(counts.values())
    known: dict[str, str] = {}
    units = [
        [known.setdefault(piece, piece) for piece in _pieces(unit, places(unit))] for unit in counts
    ]
    frequency: defaultdict[Pair, int] = defaultdict(int)
    holders: defaultdict[Pair, list[int]] = defaultdict(list)
    for at, pieces in enumerate(units):
        for pair in pairwise(pieces):
            frequency[pair] += weights[at]
            holders[pair].append(at)
    queue = [(-count, pair) for pair, count in frequency.items()]
    heapq.heapify(queue)

    def recurs(pair: Pair) -> bool:
        """A pair that only repeats inside one word, seen once, would give that word away."""
        units_with_it = (at for at in dict.fromkeys(holders[pair]) if pair in pairwise(units[at]))
        return sum(weights[at] for at in islice(units_with_it, 2)) > 1

    while queue and -queue[0][0] > 1:
        negative_count, pair = heapq.heappop(queue)
        if frequency[pair] != -negative_count:  # it has become rarer since it was queued
            if frequency[pair]:
                heapq.heappush(queue, (-frequency[pair], pair))
            continue
        if not recurs(pair):
            continue
        merged = pair[0] + pair[1][1:]
        yield Token(Kind(ord(merged[0])), merged[1:])

        made = set()
        for at in holders.pop(pair):
            for lost, gained in _merge(units[at], pair, merged):
                frequency[lost] -= weights[at]
                frequency[gained] += weights[at]
                holders[gained].append(at)
                made.add(gained)
        frequency[pair] = 0
        for gained in made:
            if frequency[gained]:
                heapq.heappush(queue, (-frequency[gained], gained))


def _pieces(unit: Unit, places: Sequence[int]) -> list[str]:
    first, rest = chr(unit.kind), chr(continued(unit.kind))
    return [(rest if start else first) + unit.text[start:end] for start, end in pairwise(places)]


def _merge(pieces: list[str], pair: Pair, merged: str) -> Iterator[tuple[Pair, Pair]]:
    """Merge in place, giving each pair of neighbours that is lost and the one that replaces it."""
    left, right = pair
    # Iteration sees the list shrink, so it goes on after the merged piece.
    for at, piece in enumerate(pieces):
        if piece == left and at + 1 < len(pieces) and pieces[at + 1] == right:
            pieces[at : at + 2] = [merged]
            if at:
                yield (pieces[at - 1], left), (pieces[at - 1], merged)
            if at + 1 < len(pieces):
                yield (right, pieces[at + 1]), (merged, pieces[at + 1])


def sentencepiece() -> Any:
    return require_extra("sentencepiece", "unigram", "training the unigram fallback")


def learn_pieces(
    counts: Mapping[Unit, int], places: Callable[[Unit], Sequence[int]], size: int
) -> dict[Token, int]:
    """About `size` pieces of the words among `counts`, each with its cost, cheapest first."""
    words = sorted(unit for unit in counts if unit.kind is Kind.STEM and len(unit.text) > 1)
    if len(words) < _LEAST_WORDS:
        return {}
    # The trainer may cut between any characters, so each cluster is shown to it as one.
    parts = [[word.text[start:end] for start, end in pairwise(places(word))] for word in words]
    letters = {letter for each in parts for letter in each}
    clusters = dict(enumerate(sorted(each for each in letters if len(each) > 1), _PRIVATE_USE))
    stand_ins = {cluster: chr(code) for code, cluster in clusters.items() if code <= sys.maxunicode}
    shown = ("".join(stand_ins.get(letter, letter) for letter in each) for each in parts)
    shrinking = sum(counts[word] for word in words) // _MOST_OCCURRENCES + 1
    model = io.BytesIO()
    sentencepiece().SentencePieceTrainer.train(
        sentence_iterator=(
            f"{text}\t{counts[word] // shrinking or 1}"
            for text, word in zip(shown, words, strict=True)
        ),
        input_format="tsv",
        model_writer=model,
        vocab_size=size + len(letters) + 4,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        split_by_unicode_script=False,
        num_threads=1,  # so that sums are taken in one order
        minloglevel=2,
    )
    processor = sentencepiece().SentencePieceProcessor(model_proto=model.getvalue())
    costs = {}
    for at in range(processor.get_piece_size()):
        piece = processor.id_to_piece(at).translate(clusters)
        if piece != _WORD_START and not (processor.is_control(at) or processor.is_unknown(at)):
            kind = Kind.STEM if piece.startswith(_WORD_START) else Kind.CONTINUATION
            costs[Token(kind, piece.lstrip(_WORD_START))] = round(-_SCALE * processor.get_score(at))
    seen = _occurrences({piece.text for piece in costs}, {word: counts[word] for word in words})
    recurring = (piece for piece in costs if seen[piece] > 1 or len(piece.text) == 1)
    return {piece: costs[piece] for piece in sorted(recurring, key=lambda p: (costs[p], p))}


def _occurrences(texts: Container[str], words: Mapping[Unit, int]) -> Counter[Token]:
    """In how many running words each of the texts stands, at the start or further on."""
    seen: Counter[Token] = Counter()
    for (_, word, _), count in words.items():
        for piece in {
            Token(Kind.CONTINUATION if start else Kind.STEM, word[start:end])
            for start, end in combinations(range(len(word) + 1), 2)
            if word[start:end] in texts
        }:
            seen[piece] += count
    return seen


def token_costs(tokens: list[Token], learned: Mapping[Token, int]) -> dict[Token, int]:
    """A token that the trainer did not choose, such as a stem, costs as its rarest piece does."""
    dearest = max(learned.values(), default=_SCALE)
    return {token: max(0, learned.get(token, dearest)) for token in tokens}
