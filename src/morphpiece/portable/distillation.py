"""Distilling from start to end.

The examples are the corpus's pre-tokens and the teachers' listed words, with the teachers'
boundaries. Merges are learned as in BPE, but a pair gains its weight inside a morph and loses a
multiple of it across a boundary. Each merge is then applied everywhere, as it is at run time.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from morphpiece.core.normalize import Normalizer
from morphpiece.errors import MorphPieceError
from morphpiece.io.progress import track, without_collecting
from morphpiece.portable.folder import check_special_tokens, folder_files, tokenizer_config
from morphpiece.portable.merges import MergeLearner
from morphpiece.portable.patterns import DIGIT_MODES, PATTERNS, SURROGATE, Pattern
from morphpiece.portable.teachers import boundaries, checked_teachers, listed_words
from morphpiece.portable.tokenizer import PortableTokenizer
from morphpiece.tokenizer import Tokenizer
from morphpiece.training.counting import checked_counts, checked_texts, text_blocks
from morphpiece.training.options import checked_special_tokens

_BYTES = 256
_ONCE = 1000  # gains are whole thousandths, so that no order of adding changes a sum
_DAMPING = 2 / 3
_UNSPACED_WEIGHT = 0.25
_PENALTY, _STRICT_PENALTY = 12, 8
_REJOINING_SHARE = 1 / 6
_REJOINED_ONE_IN = 400_000
_KEPT_SHARE = 1 / 4
_LONGEST_PRETOKEN = 256  # characters; the rest of a longer run would only teach long tokens

# Every pattern cuts at these places. So chunks are counted first, which is fast, and each
# different chunk is then cut once.
_BETWEEN_CHUNKS = re.compile(r"(?<=\S)(?= )|(?<=\n)(?=\S)")
_MARKED_LETTER = regex.compile(r"\p{L}\p{M}")
_HELD_CHUNKS = 1 << 19
_LEAST_MARKED_SHARE = 0.002


class _Example(NamedTuple):
    data: bytes
    occurrences: int
    weight: int
    boundaries: Sequence[int]
    is_private: bool = False
    """It occurs once, and no teacher lists it."""


def distil(
    texts: Iterable[str] | None = None,
    *,
    teacher: Tokenizer | Sequence[Tokenizer],
    counts: Mapping[str, int] | None = None,
    vocab_size: int = 32_000,
    strict: bool = False,
    special_tokens: Iterable[str] | None = None,
    eos_token: str | None = None,
    bos_token: str | None = None,
    pad_token: str | None = None,
    chat_template: str | None = None,
    digits: str = "single",
) -> PortableTokenizer:
    """A byte-level BPE for texts, word counts or both, that cuts words where `teacher` does.

    Frequent words stay whole, which keeps text short, unless `strict`. `eos_token` and its like
    each name one of the special tokens, and `chat_template` is the text of a Jinja template.
    """
    teachers = checked_teachers(teacher)
    specials = checked_special_tokens(special_tokens)
    check_special_tokens(specials)
    roles = {"bos_token": bos_token, "eos_token": eos_token, "pad_token": pad_token}
    config = tokenizer_config(specials, roles, chat_template)
    if digits not in DIGIT_MODES:
        raise MorphPieceError(f"digits is {digits!r}; choose from {', '.join(DIGIT_MODES)}")
    if not hasattr(vocab_size, "__index__"):
        raise MorphPieceError(f"vocab_size is {vocab_size!r}; give a whole number")
    if vocab_size <= (fixed := _BYTES + len(specials)):
        raise MorphPieceError(
            f"vocab_size {vocab_size} is too small; give more than {fixed}, "
            "which the bytes and the special tokens take"
        )

    words = listed_words(teachers)
    pattern, seen = _count_pretokens(texts, counts, digits, words)
    listed: Counter[str] = Counter()
    _add_pretokens({f" {word}": 1 for word in words}, pattern, listed)
    with without_collecting():
        examples = list(_examples(seen, listed, teachers))
        private = {at for at, example in enumerate(examples) if example.is_private}
        learner = MergeLearner((example.data for example in examples), private)
        merges = int(vocab_size) - fixed
        steps = _steps(learner, examples, merges, strict, seen.total())
        for _ in track(islice(steps, merges), "Learning merges", merges):
            pass
    files = folder_files(learner.tokens, learner.merges, specials, pattern, config)
    return PortableTokenizer(files)


def _examples(
    seen: Counter[str], listed: Counter[str], teachers: Sequence[Tokenizer]
) -> Iterator[_Example]:
    """Weights grow more slowly than counts, so that the many rare words shape the morphs."""
    pretokens = sorted(seen.keys() | listed.keys())
    for pretoken in track(pretokens, "Finding boundaries", len(pretokens)):
        data, cuts = pretoken[:_LONGEST_PRETOKEN].encode(), boundaries(pretoken, teachers)
        count, is_listed = seen[pretoken], pretoken in listed
        weight = round(_ONCE * (count + is_listed) ** _DAMPING)
        yield _Example(data, count, weight, cuts, count == 1 and not is_listed)
        if count and is_listed and pretoken.startswith(" "):
            # A word may also start a line or follow a bracket, which a corpus shows too seldom.
            yield _Example(data[1:], 0, round(_UNSPACED_WEIGHT * weight), [at - 1 for at in cuts])


def _steps(
    learner: MergeLearner, examples: Sequence[_Example], merges: int, strict: bool, total: int
) -> Iterator[None]:
    """First learn morphs. Then spend the remaining ids on the words that save most tokens."""
    least_rejoined = max(_ONCE * total // _REJOINED_ONE_IN, _ONCE * _kept_apart_below(examples))

    def keep_apart(example: _Example) -> tuple[int, int]:
        return example.weight, -(_STRICT_PENALTY if strict else _PENALTY) * example.weight

    def rejoin(example: _Example) -> tuple[int, int]:
        saved = _ONCE * example.occurrences
        return saved + example.weight // 100, (saved - least_rejoined) // 2

    morphs = learner.learn(_gains(examples, keep_apart))
    if strict:
        yield from morphs
    else:
        yield from islice(morphs, merges - int(_REJOINING_SHARE * merges))
        del morphs
        yield from learner.learn(_gains(examples, rejoin))


def _kept_apart_below(examples: Sequence[_Example]) -> int:
    """The least count such that words no more frequent hold their share of running boundaries."""
    held: Counter[int] = Counter()
    for example in examples:
        held[example.occurrences] += example.occurrences * len(example.boundaries)
    wanted = _KEPT_SHARE * held.total()
    for count in sorted(held):
        if (wanted := wanted - held[count]) < 0:
            return max(1, count - 1)
    return 1


def _gains(examples: Iterable[_Example], rule: Callable[[_Example], tuple[int, int]]) -> list[int]:
    """`rule` gives what a merge gains inside a morph, and what it gains across a boundary."""
    gains: list[int] = []
    for example in examples:
        inside, across = rule(example)
        start = len(gains) + 1
        gains += [inside] * (1 + len(example.data))
        for offset in example.boundaries:
            gains[start + offset] = across
    return gains


def _count_pretokens(
    texts: Iterable[str] | None,
    word_counts: Mapping[str, int] | None,
    digits: str,
    listed: Iterable[str],
) -> tuple[Pattern, Counter[str]]:
    """The pattern that suits the corpus and the `listed` words, and the counts under it."""
    # The texts are read only once, so they are counted both ways before the choice is made.
    plain, marked = (pattern for pattern in PATTERNS if pattern.digits == digits)
    counts: dict[Pattern, Counter[str]] = {plain: Counter(), marked: Counter()}
    for chunks in _chunk_counts(texts, word_counts):
        for pattern, pretokens in counts.items():
            _add_pretokens(chunks, pattern, pretokens)
    if not any(map(str.strip, counts[plain])):
        raise MorphPieceError("the corpus is empty; give texts or counts to distil on")
    pattern = marked if _has_marks(counts[marked]) or _has_marks(Counter(listed)) else plain
    return pattern, counts[pattern]


def _add_pretokens(chunks: Mapping[str, int], pattern: Pattern, counts: Counter[str]) -> None:
    cut = regex.compile(pattern.expression).findall
    for chunk, count in chunks.items():
        for part in SURROGATE.split(chunk):
            for pretoken in cut(part):
                counts[pretoken] += count


def _chunk_counts(
    texts: Iterable[str] | None, word_counts: Mapping[str, int] | None
) -> Iterator[Counter[str]]:
    words = checked_counts({} if word_counts is None else word_counts, Normalizer((), "und"))
    chunks = Counter({f" {word}": count for word, count in words.items()})
    for text in track(checked_texts(texts), "Counting words"):
        for block in text_blocks(text, _BETWEEN_CHUNKS):
            chunks.update(_BETWEEN_CHUNKS.split(block))
            if len(chunks) > _HELD_CHUNKS:
                yield chunks
                chunks = Counter()
    yield chunks


def _has_marks(words: Counter[str]) -> bool:
    marked = sum(n for word, n in words.items() if _MARKED_LETTER.search(word))
    return marked > _LEAST_MARKED_SHARE * words.total()
