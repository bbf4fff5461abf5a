"""The special tokens that are put around a text or a pair of texts."""

import re
from collections.abc import Mapping
from typing import Any

from morphpiece.errors import MorphPieceError
from morphpiece.hf.codec import Codec
from morphpiece.hf.encoding import Encoding, Piece

Template = list[Piece]
"""A piece for each special token, and an empty one for each text."""

_SEQUENCES = {"$A": 0, "$B": 1}
_FIRST, _LAST = 0, -1


def parse_template(text: str, texts: int, special_ids: Mapping[str, int]) -> Template:
    """As `tokenizers` writes them: `<|cls|> $A <|sep|> $B:1 <|sep|>:1`."""
    template = []
    for item in text.split():
        typed = re.fullmatch(r"(.+):(\d+)", item)
        name, type_id = (typed[1], int(typed[2])) if typed else (item, 0)
        if name not in _SEQUENCES and name not in special_ids:
            raise MorphPieceError(f"the template has {name!r}; use $A, $B and special tokens")
        ids = [] if name in _SEQUENCES else [special_ids[name]]
        template.append(Piece(ids, type_id, _SEQUENCES.get(name)))
    if sorted(p.sequence for p in template if p.sequence is not None) != list(range(texts)):
        raise MorphPieceError(
            f"the template {text!r} needs {' and '.join(list(_SEQUENCES)[:texts])}"
        )
    return template


def _with_token(template: str, token: str, edge: int, wanted: bool) -> str:
    """The template with the token at that edge of each text's half, or without it."""
    items = template.split()
    second = (at for at, item in enumerate(items) if item.startswith("$B") or item.endswith(":1"))
    cut = next(second, len(items))
    halves = items[:cut], items[cut:]
    for type_id, half in enumerate(halves):
        if half and half[edge] in (token, f"{token}:{type_id}"):
            del half[edge]
        if half and wanted:
            half.insert(0 if edge == _FIRST else len(half), f"{token}:1" if type_id else token)
    return " ".join(halves[0] + halves[1])


class Templated:
    """The part of the tokenizer class that rests on its two templates."""

    template: str
    pair_template: str
    _codec: Codec

    @property
    def add_bos_token(self) -> bool:
        return self._adds("bos_token", _FIRST)

    @add_bos_token.setter
    def add_bos_token(self, wanted: bool) -> None:
        self._add("bos_token", _FIRST, wanted)

    @property
    def add_eos_token(self) -> bool:
        return self._adds("eos_token", _LAST)

    @add_eos_token.setter
    def add_eos_token(self, wanted: bool) -> None:
        self._add("eos_token", _LAST, wanted)

    def num_special_tokens_to_add(self, pair: bool = False) -> int:
        return len(self._templates(add_special_tokens=True)[pair]) - 1 - pair

    def build_inputs_with_special_tokens(
        self, token_ids_0: list[int], token_ids_1: list[int] | None = None
    ) -> list[int]:
        return self._row(token_ids_0, token_ids_1).ids

    def create_token_type_ids_from_sequences(
        self, token_ids_0: list[int], token_ids_1: list[int] | None = None
    ) -> list[int]:
        return self._row(token_ids_0, token_ids_1).type_ids

    def get_special_tokens_mask(
        self,
        token_ids_0: list[int],
        token_ids_1: list[int] | None = None,
        already_has_special_tokens: bool = False,
    ) -> Any:
        if already_has_special_tokens:
            return super().get_special_tokens_mask(token_ids_0, token_ids_1, True)  # type: ignore[misc]
        return self._row(token_ids_0, token_ids_1).special_tokens_mask

    def _row(self, first: list[int], second: list[int] | None) -> Encoding:
        given = (first, second or [])
        pieces = [
            piece if piece.sequence is None else piece._replace(ids=list(given[piece.sequence]))
            for piece in self._templates(add_special_tokens=True)[second is not None]
        ]
        return Encoding((), pieces)

    def _templates(self, *, add_special_tokens: bool) -> list[Template]:
        templates = (
            parse_template(text, count, self._codec.added_ids)
            for count, text in enumerate((self.template, self.pair_template), 1)
        )
        return [
            [piece for piece in template if add_special_tokens or piece.sequence is not None]
            for template in templates
        ]

    def _adds(self, role: str, edge: int) -> bool:
        return bool(self.template.split()[edge].removesuffix(":0") == getattr(self, role))

    def _add(self, role: str, edge: int, wanted: bool) -> None:
        token = getattr(self, role)
        if wanted and token not in self._codec.added_ids:
            raise MorphPieceError(f"there is no {role} to add; give one with add_special_tokens")
        if bool(wanted) != self._adds(role, edge):
            self.template = _with_token(self.template, token, edge, wanted)
            self.pair_template = _with_token(self.pair_template, token, edge, wanted)
