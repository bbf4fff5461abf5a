"""A tokenizer together with the tokens that were added to it in transformers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import regex

from morphpiece.core.alignment import Span
from morphpiece.core.offsets import sampled_spans
from morphpiece.core.vocabulary import VARIANT
from morphpiece.errors import MorphPieceError
from morphpiece.io.forks import cached_property
from morphpiece.tokenizer import Tokenizer

WORD_IDS = 320  # more than any word has
_LETTER = regex.compile(r"[\p{L}\p{M}]")
# First the letters that are no word, since no suffix respells those.
_LIKELY_LETTERS = "qkbwjhfvzx"


class ChatText(str):
    """A rendered chat. No added token starts at the places in `quoted`, which its messages gave."""

    quoted: frozenset[int]


class Stretch(NamedTuple):
    """Plain text from `start`. `lead` and `trail` say where `text` has a mask's stand-in too."""

    text: str
    start: int
    lead: bool = False
    trail: bool = False

    def inner(self, values: list[Any]) -> list[Any]:
        return values[self.lead : len(values) - self.trail]


class Added(NamedTuple):
    """An added token in a text, with the white space that it strips."""

    token_id: int
    span: Span


@dataclass(frozen=True)
class StandIn:
    """The mask token stands for a word, so the spaces around it are implied as a word's are.

    The tokenizer knows nothing of this. The text on each side is encoded, and its ids are decoded,
    next to a word of one letter that stands in for the mask and is then taken off again.
    """

    tokenizer: Tokenizer
    letter: str
    token_id: int

    @classmethod
    def find(cls, tokenizer: Tokenizer) -> "StandIn | None":
        names = map(tokenizer.id_to_token, range(tokenizer.vocab_size))
        for name in chain(_LIKELY_LETTERS, names):
            if len(name) == 1 and name.isalpha() and tokenizer.tokenize(name) == [name]:
                return cls(tokenizer, name, tokenizer.token_to_id(name))
        return None

    def can_lead(self, text: str) -> bool:
        """Not where the mask touches letters: it is then a part of their word."""
        if not text or _LETTER.match(text):
            return False
        return self.tokenizer.encode(self.letter + text.partition(" ")[0])[0] == self.token_id

    def can_trail(self, text: str) -> bool:
        if not text or _LETTER.match(text[-1]):
            return False
        return self.tokenizer.encode(text.rpartition(" ")[2] + self.letter)[-1] == self.token_id

    def decode(self, ids: Sequence[int], lead: bool, trail: bool, skip_special: bool) -> str:
        """The text of ids that have a mask before them (`lead`) or after them (`trail`)."""
        framed = [self.token_id] * lead + list(ids) + [self.token_id] * trail
        text = self.tokenizer.decode(framed, skip_special=skip_special)
        return text[lead : len(text) - trail]


class Codec:
    """`added` are `AddedToken`s by id. One that is new to the tokenizer stands between texts."""

    def __init__(
        self, tokenizer: Tokenizer, added: dict[int, Any], mask: str | None = None
    ) -> None:
        self.tokenizer, self.added, self.mask = tokenizer, added, mask
        self.added_ids = {token.content: at for at, token in added.items()}
        self._own_size = tokenizer.vocab_size
        own_specials = tokenizer.special_tokens.values()
        # Ordinary tokens that were declared special. Cutting them out of a text would lose spaces.
        self._borrowed = {at for at in added if at < self._own_size and at not in own_specials}
        mask_id = self.added_ids.get(mask)
        self.mask_id = None if mask_id in self._borrowed else mask_id

    def __reduce__(self) -> tuple[Any, ...]:
        """Without what is cached, so that use does not change a `datasets` fingerprint."""
        return Codec, (self.tokenizer, self.added, self.mask)

    def __len__(self) -> int:
        return max(self._own_size, 1 + max(self.added, default=0))

    def encode(self, texts: Sequence[str], split_special: bool, **sampling: Any) -> list[list[int]]:
        joined = "\0".join(texts)
        if not any(start in joined for start in self._starts):
            return self.tokenizer.encode_batch(texts, **sampling).tolist()
        cut = [self.parts(text, split_special) for text in texts]
        plain = (part.text for parts in cut for part in parts if type(part) is Stretch)
        encoded = iter(self.tokenizer.encode_batch(plain, **sampling).tolist())
        rows = []
        for parts in cut:
            row: list[int] = []
            for part in parts:
                row += part.inner(next(encoded)) if isinstance(part, Stretch) else [part.token_id]
            rows.append(row)
        return rows

    def spans(self, text: str, ids: list[int], split_special: bool) -> list[Span]:
        """`ids` are the text's, with or without dropout."""
        spans = self._plain_spans(text, split_special)
        if len(spans) == len(ids):
            return spans
        plain = zip(self.encode([text], split_special)[0], spans, strict=True)
        return list(sampled_spans(self.tokenizer._vocabulary, plain, ids))

    def _plain_spans(self, text: str, split_special: bool) -> list[Span]:
        if not any(start in text for start in self._starts):
            return self.tokenizer.encode_with_offsets(text)[1]
        spans: list[Span] = []
        for part in self.parts(text, split_special):
            if isinstance(part, Added):
                spans.append(part.span)
            else:
                shift = part.start - part.lead
                found = part.inner(self.tokenizer.encode_with_offsets(part.text)[1])
                spans += [(shift + first, shift + last) for first, last in found]
        return spans

    def parts(self, text: str, split_special: bool) -> list[Stretch | Added]:
        """The stretches of plain text, and between them the added tokens."""
        parts: list[Stretch | Added] = []
        pattern, start, lead = self._patterns[split_special], 0, False
        quoted, searched = text.quoted if isinstance(text, ChatText) else (), 0
        while pattern and (match := pattern.search(text, max(start, searched))):
            if match.start() in quoted:
                searched = match.start() + 1
                continue
            at = self.added_ids[match[0]]
            token, is_mask, end = self.added[at], at == self.mask_id, match.end()
            before = text[start : match.start()]
            before = before.rstrip() if token.lstrip else before
            if before:
                parts.append(self._stretch(before, start, lead, is_mask and not token.lstrip))
            while token.rstrip and text[end : end + 1].isspace():
                end += 1
            parts.append(Added(at, (start + len(before), end)))
            start, lead = end, is_mask and end == match.end()
        if start < len(text):
            parts.append(self._stretch(text[start:], start, lead, False))
        return parts

    def decode(self, ids: list[int], skip_special: bool) -> str:
        usual = not ids or (max(ids) < self._own_size and self.mask_id not in ids)
        if usual and not (skip_special and self._borrowed):
            return self.tokenizer.decode(ids, skip_special=skip_special)
        text, lead = "", False
        for run, at in self.runs(self.shown(ids, skip_special)):
            is_mask = at is not None and at == self.mask_id
            trail = is_mask and not skip_special
            if (lead or trail) and self.stand_in:
                text += self.stand_in.decode(run, lead, trail, skip_special)
            elif run:
                text += self.tokenizer.decode(run, skip_special=skip_special)
            text += "" if at is None else self.added_text(at, skip_special)
            lead = is_mask
        return text

    def shown(self, ids: Iterable[int], skip_special: bool) -> list[int]:
        """Without the ids past the vocabulary, which a padded embedding can give."""
        skipped = self._borrowed if skip_special else ()
        known = (at for at in ids if 0 <= at < self._own_size or at in self.added)
        return [at for at in known if at not in skipped]

    def runs(self, ids: Iterable[int]) -> Iterator[tuple[list[int], int | None]]:
        """The ids that the tokenizer decodes, in runs, each with the id that stands after it."""
        run: list[int] = []
        for at in ids:
            if at >= self._own_size or at == self.mask_id:
                yield run, at
                run = []
            else:
                run.append(at)
        yield run, None

    def added_text(self, at: int, skip_special: bool) -> str:
        return "" if skip_special and self.added[at].special else str(self.added[at].content)

    def token(self, at: int) -> str | None:
        if at in self.added:
            return str(self.added[at].content)
        if at >= self._own_size:
            return None
        name = self.tokenizer.id_to_token(at)
        return self._renamed[at] if name in self.added_ids else name

    def token_id(self, name: str) -> int | None:
        if name in self.added_ids:
            return self.added_ids[name]
        if (at := self._own_id(name)) is not None:
            return at
        return next((at for at, other in self._renamed.items() if other == name), None)

    def vocab(self) -> dict[str, int]:
        renamed = {name: at for at, name in self._renamed.items()}
        return self.tokenizer.vocab() | renamed | self.added_ids

    def opens_word(self, at: int) -> bool:
        """Whether a token that spans no text goes with what follows, as `<cap>` does."""
        name = self.tokenizer.id_to_token(at)
        return name.startswith("<") and name != VARIANT.name

    def with_tokens(self, tokens: Iterable[Any]) -> "Codec":
        """A token that the vocabulary has keeps its id, unless it only looks like the new one."""
        added, ids, size = dict(self.added), dict(self.added_ids), len(self)
        for token in tokens:
            name = token.content
            at = ids[name] if name in ids else self._own_id(name)
            if name in ids:
                token.special = token.special or added[ids[name]].special
            elif at is not None and (text := self.tokenizer.decode([at])) != name:
                at = None if token.special or not text else at
            if at is None and name:
                at, size = size, size + 1
            if at is not None and (at >= self._own_size or token.special):
                added[at], ids[name] = token, at
        return Codec(self.tokenizer, added, self.mask)

    @cached_property
    def stand_in(self) -> StandIn | None:
        return StandIn.find(self.tokenizer)

    def _own_id(self, name: str) -> int | None:
        try:
            return self.tokenizer.token_to_id(name)
        except MorphPieceError:
            return None

    def _stretch(self, text: str, start: int, lead: bool, trail: bool) -> Stretch:
        if not (lead or trail) or self.stand_in is None:
            return Stretch(text, start)
        lead = lead and self.stand_in.can_lead(text)
        text = self.stand_in.letter * lead + text
        trail = trail and self.stand_in.can_trail(text)
        return Stretch(text + self.stand_in.letter * trail, start, lead, trail)

    @cached_property
    def _renamed(self) -> dict[int, str]:
        """Names stay unique: the marker is `<17:<cap>>` once `<cap>` is an added token."""
        own = {self._own_id(name): name for name, at in self.added_ids.items()}
        return {
            at: f"<{at}:{name}>"
            for at, name in own.items()
            if at is not None and at not in self.added
        }

    @cached_property
    def _starts(self) -> set[str]:
        """Looking for these is far quicker than trying a pattern at every character."""
        return {token.content[:2] for at, token in self.added.items() if at not in self._borrowed}

    @cached_property
    def _patterns(self) -> dict[bool, re.Pattern[str] | None]:
        """With the special tokens, and without."""
        tokens = [token for at, token in self.added.items() if at not in self._borrowed]
        tokens.sort(key=lambda token: (-len(token.content), token.content))
        chosen = {False: tokens, True: [token for token in tokens if not token.special]}
        return {
            split: re.compile("|".join(map(_pattern, some))) if some else None
            for split, some in chosen.items()
        }


class SettledText:
    """What ids add to the text of `prompt`, given out once no later id can change it."""

    def __init__(self, codec: Codec, prompt: Sequence[int], skip_special: bool) -> None:
        self._codec, self._skip_special = codec, skip_special
        *earlier, (last, _) = codec.runs(codec.shown(prompt, skip_special))
        self._start(earlier[-1][1] if earlier else None, last)

    def push(self, ids: Iterable[int]) -> str:
        text = ""
        for run, at in self._codec.runs(self._codec.shown(ids, self._skip_special)):
            text += "".join(map(self._stream.push, run))
            if at is None:
                break
            if not self._skip_special and (stand_in := self._stand_in(at)):
                text += (self._stream.push(*stand_in) + self.finish())[:-1]
            text += self.finish() + self._codec.added_text(at, self._skip_special)
            self._start(at, [])
        return text

    def finish(self) -> str:
        return self._stream.finish()

    def _start(self, after: int | None, prompt: list[int]) -> None:
        self._stream = self._codec.tokenizer.decode_stream(
            self._stand_in(after) + prompt, skip_special=self._skip_special
        )

    def _stand_in(self, at: int | None) -> list[int]:
        is_mask = at is not None and at == self._codec.mask_id
        return [self._codec.stand_in.token_id] if is_mask and self._codec.stand_in else []


def text_after(codec: Codec, prompt: Sequence[int], ids: Iterable[int], skip_special: bool) -> str:
    stream = SettledText(codec, prompt, skip_special)
    return stream.push(ids) + stream.finish()


def _pattern(token: Any) -> str:
    text = re.escape(token.content)
    return rf"(?<!\w){text}(?!\w)" if token.single_word else text
