"""Byte-pair encoding in which every place between two bytes has its own gain, or loss."""

import heapq
from array import array
from bisect import bisect
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial

_NONE = -1
_SHIFT = 32  # a pair of ids is one integer, which hashes faster than a tuple


class MergeLearner:
    """A merge is applied wherever its pair stands, at a loss too, just as the run time will do.

    So every token encodes as itself, which is what makes tiktoken, that ranks tokens, and
    tokenizers, that ranks pairs, give the same ids.
    """

    def __init__(self, words: Iterable[bytes], private: Container[int] = ()) -> None:
        """No token is learned from one alone of the words whose numbers are in `private`."""
        self.tokens = [bytes([byte]) for byte in range(256)]
        self.merges: list[tuple[int, int]] = []
        # The words end to end, each after a gap. A token's id stands at its first and last byte.
        self._text = [at for word in words for at in (_NONE, *word)] + [_NONE]
        self._gaps = array("I", (place for place, at in enumerate(self._text) if at == _NONE))
        self._private = private

    def learn(self, gains: Sequence[int]) -> Iterator[None]:
        """Merge the pair that gains most, once for each step, until no pair gains anything.

        `gains` has, for each word, a value for the gap and one for the place before each byte.
        """
        scores: defaultdict[int, int] = defaultdict(int)
        places: defaultdict[int, array[int]] = defaultdict(partial(array, "I"))
        for place, pair in self._pairs():
            scores[pair] += gains[place]
            places[pair].append(place)
        queue = [(-score, pair) for pair, score in scores.items() if score > 0]
        heapq.heapify(queue)
        while queue:
            negative_score, pair = heapq.heappop(queue)
            if scores.get(pair) != -negative_score or not self._is_public(pair, places[pair]):
                continue
            for other, change in self._merge(pair, gains, places).items():
                scores[other] += change
                if scores[other] > 0 and other != pair:
                    heapq.heappush(queue, (-scores[other], other))
            del scores[pair]
            yield

    def _pairs(self) -> Iterator[tuple[int, int]]:
        text, tokens = self._text, self.tokens
        place, left = 0, _NONE
        while place < len(text):
            right = text[place]
            if left != _NONE != right:
                yield place, left << _SHIFT | right
            place += 1 if right == _NONE else len(tokens[right])
            left = right

    def _is_public(self, pair: int, places: Iterable[int]) -> bool:
        left, right = divmod(pair, 1 << _SHIFT)
        words = set()
        for place in places:
            if self._text[place - 1] == left and self._text[place] == right:
                words.add(word := bisect(self._gaps, place) - 1)
                if word not in self._private or len(words) > 1:
                    return True
        return False

    def _merge(
        self, pair: int, gains: Sequence[int], places: "defaultdict[int, array[int]]"
    ) -> dict[int, int]:
        """Make the pair a token everywhere. Returns how the scores of its neighbours change."""
        text, tokens = self._text, self.tokens
        left, right = divmod(pair, 1 << _SHIFT)
        merged, left_size, right_size = len(tokens), len(tokens[left]), len(tokens[right])
        tokens.append(tokens[left] + tokens[right])
        self.merges.append((left, right))
        changes: defaultdict[int, int] = defaultdict(int)
        for place in places.pop(pair):
            if text[place - 1] != left or text[place] != right:
                continue
            start, end = place - left_size, place + right_size
            text[place - 1] = text[place] = _NONE
            text[start] = text[end - 1] = merged
            if (before := text[start - 1]) != _NONE:
                made = before << _SHIFT | merged
                changes[before << _SHIFT | left] -= gains[start]
                changes[made] += gains[start]
                places[made].append(start)
            if (after := text[end]) != _NONE:
                made = merged << _SHIFT | after
                changes[right << _SHIFT | after] -= gains[end]
                changes[made] += gains[end]
                places[made].append(end)
        return changes
