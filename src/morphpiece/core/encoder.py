"""Text to ids, in Python."""

from collections.abc import Iterator
from functools import lru_cache

from morphpiece.core.fallback import encode_bytes, encode_pieces
from morphpiece.core.model import Model
from morphpiece.core.morphemes import MAX_WORD_BYTES, Role, bare, role_of
from morphpiece.core.pretokenize import Unit
from morphpiece.core.routing import Reading
from morphpiece.core.table import MAX_VARIANTS
from morphpiece.core.vocabulary import (
    JOINT,
    NO_SPACE,
    SPACE,
    SURROGATE,
    TAKES,
    VARIANT,
    Kind,
    Token,
)

_CACHED_UNITS = 1 << 16  # of at most 80 characters each


class Encoder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._vocabulary = model.vocabulary
        self._unit_ids = lru_cache(_CACHED_UNITS)(self._encode_unit)

    def encode(self, text: str | bytes) -> list[int]:
        vocabulary = self._vocabulary
        characters = text if isinstance(text, str) else text.decode(errors="surrogateescape")
        ids: list[int] = []
        follows = 0
        spaced = False
        for unit in self._model.scanner.units(characters, self._model.clitics):
            if unit == SPACE:
                spaced = True
                continue
            if unit.kind is not Kind.SURROGATE:
                unit_ids = self._unit_ids(unit)
            elif isinstance(text, str):
                data = unit.text.encode(errors="surrogatepass")
                unit_ids = [vocabulary.ids[SURROGATE], *encode_bytes(vocabulary, data)]
            else:
                unit_ids = encode_bytes(vocabulary, unit.data)

            # A token is spent only where the text differs from what its neighbours imply.
            implied = bool(follows & TAKES[vocabulary.tokens[unit_ids[0]].kind])
            if implied and not spaced:
                ids[-1:] = self._glued(ids[-1], unit_ids[0]) + unit_ids[1:]
            else:
                ids += [vocabulary.ids[SPACE]] * (spaced and not implied) + unit_ids
            follows, spaced = vocabulary.follows[ids[-1]], False
        if spaced:
            ids.append(vocabulary.ids[SPACE])
        return ids

    def _glued(self, left: int, right: int) -> list[int]:
        """Two tokens without the space that they imply. One of them absorbs the glue if it can."""
        ids, tokens = self._vocabulary.ids, self._vocabulary.tokens
        if tokens[left].twin in ids:
            return [ids[tokens[left].twin], right]
        if tokens[right].kind is Kind.DIGITS and tokens[right].attached in ids:
            return [left, ids[tokens[right].attached]]
        return [left, ids[NO_SPACE], right]

    def _encode_unit(self, unit: Unit) -> list[int]:
        vocabulary = self._vocabulary
        if unit.kind is Kind.CLITIC:
            return self._model.clitics[unit.text]
        kept_whole = unit in vocabulary.ids and vocabulary.whole[vocabulary.ids[unit]]
        if unit.kind is Kind.STEM and not kept_whole:
            reading = self._model.morphology.read(unit.text)
            if reading and is_splittable(reading) and (ids := self._encode_reading(reading)):
                return ids
        ids = encode_pieces(vocabulary, self._model.scanner, unit)
        if unit.kind is Kind.STEM and self._model.recases:
            return min([*self._recased(unit.text), ids], key=len)  # in a tie, the first
        return ids

    def _recased(self, word: str) -> Iterator[list[int]]:
        """A case marker and a known word, so that `Garson` has the id of `garson`."""
        vocabulary = self._vocabulary
        for form, case in self._model.morphology.known_forms(word):
            ids = encode_pieces(vocabulary, self._model.scanner, Unit(Kind.STEM, form))
            if all(vocabulary.kinds[at] != Kind.BYTE for at in ids):
                yield [vocabulary.case_ids[case], *ids]

    def _encode_reading(self, reading: Reading) -> list[int] | None:
        """None if an affix has no id, or a stem needs bytes, which would end the word."""
        vocabulary = self._vocabulary
        ids = [] if reading.case is None else [vocabulary.case_ids[reading.case]]
        previous = Role.PREFIX
        for morpheme in reading.morphemes:
            role = role_of(morpheme)
            token = Token(Kind(role), bare(morpheme))
            if role is not Role.SUFFIX and previous is not Role.PREFIX:
                ids.append(vocabulary.ids[JOINT])
            if role is Role.STEM:
                ids += encode_pieces(vocabulary, self._model.scanner, token)
            elif token in vocabulary.ids:
                ids.append(vocabulary.ids[token])
            else:
                return None
            previous = role
        if any(vocabulary.kinds[at] == Kind.BYTE for at in ids):
            return None
        return ids + [vocabulary.ids[VARIANT]] * reading.variant


def is_splittable(reading: Reading) -> bool:
    """Whether the decoder could take these morphemes as one word."""
    return (
        len(reading.morphemes) > 1
        and reading.variant < MAX_VARIANTS
        and role_of(reading.morphemes[0]) is not Role.SUFFIX
        and role_of(reading.morphemes[-1]) is not Role.PREFIX
        and len("".join(map(bare, reading.morphemes)).encode()) <= MAX_WORD_BYTES
    )
