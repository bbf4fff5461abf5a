"""The tokenizer, as users see it."""

import re
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal

from morphpiece.analysis import Analysis, Explanation
from morphpiece.bundled import build_named, build_with, bundled_path
from morphpiece.core.alignment import Span
from morphpiece.core.dropout import Dropout
from morphpiece.core.engine import WordMap, cache_bytes, start_engine, word_map
from morphpiece.core.ids import AllowSpecial, checked_id, id_list, id_row, special_pattern
from morphpiece.core.model import Model
from morphpiece.core.normalize import Normalizer
from morphpiece.core.offsets import original_spans
from morphpiece.core.stream import DecodeStream
from morphpiece.core.unknown import runs_and_unknowns
from morphpiece.core.vocabulary import SURROGATE, Kind
from morphpiece.errors import MorphPieceError
from morphpiece.io import container
from morphpiece.io.files import StrPath, replacing
from morphpiece.io.forks import NO_FORK, cached_property
from morphpiece.load import refuse_portable

if TYPE_CHECKING:
    from morphpiece.analyzer import Analyzer
    from morphpiece.batch import Batch
    from morphpiece.explain import Explainer
    from morphpiece.segmenting.protection import Protect
    from morphpiece.segmenting.segmenter import Segmenter
    from morphpiece.spelling.analyses import Analyses
    from morphpiece.table.table import MorphTable


class Tokenizer:
    """Text to ids and back, losslessly. It never changes, so threads and forks can share one."""

    def __init__(self, data: bytes, name: StrPath = "the tokenizer") -> None:
        """Use `from_pretrained`, `load` or `train`."""
        if not isinstance(data, bytes | bytearray):
            raise MorphPieceError(
                f"Tokenizer() takes no {type(data).__name__}; use Tokenizer.from_pretrained for a "
                "bundled language, or Tokenizer.load for a file"
            )
        with container.unpacking(data, "tokenizer", name) as contents:
            self._model = Model.from_contents(contents)
            self._engine = start_engine(self._model)
        self._data, self._cache_bytes = data, cache_bytes()
        self._analysed: WordMap[Analysis] = word_map(self._engine)
        self._vocabulary = self._model.vocabulary
        self._normalizer = Normalizer(self._model.normalize, (*self.languages, "und")[0])

    @classmethod
    def from_pretrained(cls, language: str) -> "Tokenizer":
        """A bundled tokenizer, by its language's English name or by a name from `languages()`."""
        if not build_named(language):
            refuse_portable(language)
        return cls.load(bundled_path(language))

    @classmethod
    def load(cls, path: StrPath) -> "Tokenizer":
        refuse_portable(path)
        return cls(container.read_bytes(path), path)

    @classmethod
    def train(
        cls,
        texts: Iterable[str] | None = None,
        *,
        counts: Mapping[str, int] | None = None,
        table: "MorphTable | Sequence[MorphTable] | None" = None,
        analyzer: "Analyzer | Literal['auto'] | None" = "auto",
        vocab_size: int = 32_000,
        keep_whole: int = 0,
        fallback: str = "bpe",
        digits: str = "single",
        special_tokens: Iterable[str] | None = None,
        normalize: str | Iterable[str] | None = None,
        shared_words: str | None = None,
    ) -> "Tokenizer":
        """Train on texts, word counts or both. docs/training.md explains the options."""
        from morphpiece.training.assemble import train_model
        from morphpiece.training.options import Options

        options = Options.checked(
            table,
            analyzer,
            vocab_size,
            keep_whole,
            fallback,
            digits,
            special_tokens,
            normalize,
            shared_words,
        )
        return cls(container.pack("tokenizer", train_model(texts, counts, options).to_contents()))

    def save(self, path: StrPath) -> None:
        with replacing(path) as temporary:
            temporary.write_bytes(self._data)

    def encode(
        self,
        text: str | bytes,
        *,
        allow_special: AllowSpecial = False,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[int]:
        """A special token's name is ordinary text unless `allow_special` admits it.

        With the probability `dropout`, a word takes other ids, which decode to it all the same.
        """
        if type(text) is str and not (allow_special or dropout or self._normalizer.steps):
            return self._engine.encode(text)
        ids = []
        for part in self._parts(text, special_pattern(self._vocabulary.special_ids, allow_special)):
            ids += [part] if isinstance(part, int) else self._engine.encode(part)
        if sampling := Dropout.checked(dropout, seed):
            sampled, _ = self._engine.sample(array("I", ids), array("q", [len(ids)]), sampling)
            return memoryview(sampled).cast("B").cast("I").tolist()
        return ids

    def encode_batch(
        self,
        texts: Iterable[str | bytes],
        *,
        threads: int | None = None,
        allow_special: AllowSpecial = False,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> "Batch":
        """The ids of many texts in one array. By default every core is used."""
        with NO_FORK:
            from morphpiece.batch import Batch, encode_parts, sampled

        if isinstance(texts, str | bytes):
            raise MorphPieceError("encode_batch takes a list of texts; use encode for one text")
        texts, sampling = list(texts), Dropout.checked(dropout, seed)
        specials = special_pattern(self._vocabulary.special_ids, allow_special)
        if not (specials or self._normalizer.steps) and set(map(type, texts)) <= {str, bytes}:
            return sampled(self._engine, encode_parts(self._engine, texts, threads), sampling)
        parts = [self._parts(text, specials) for text in texts]
        batch = encode_parts(self._engine, [part for some in parts for part in some], threads)
        starts = batch.starts[list(accumulate(map(len, parts), initial=0))]
        return sampled(self._engine, Batch(batch.ids, starts), sampling)

    def encode_with_offsets(
        self, text: str, *, allow_special: AllowSpecial = False
    ) -> tuple[list[int], list[Span]]:
        """The ids, and for each the (start, end) of its characters in `text`."""
        if not isinstance(text, str):
            raise MorphPieceError(f"offsets count characters; give str, not {type(text).__name__}")
        if not (allow_special or self._normalizer.steps):
            ids = self._engine.encode(text)
            return ids, self._engine.spans(ids, 0)
        specials = special_pattern(self._vocabulary.special_ids, allow_special)
        ids, start = [], 0
        spans: list[Span] = []
        for at, part in enumerate(specials.split(text) if specials else [text]):
            if at % 2:
                ids.append(self._vocabulary.special_ids[part])
                spans.append((start, start + len(part)))
            else:
                ids += (own := self._engine.encode(normal := self._normalizer(part)))
                if normal == part:
                    spans += self._engine.spans(own, start)
                else:
                    spans += original_spans(
                        self._normalizer, part, self._engine.spans(own, 0), start
                    )
            start += len(part)
        return ids, spans

    def decode(self, ids: Iterable[int], *, skip_special: bool = False) -> str:
        """The text of any ids. Bytes that are not UTF-8 become U+FFFD."""
        ids = id_row(ids)
        data = self.decode_bytes(ids, skip_special=skip_special)
        try:
            return data.decode()
        except UnicodeDecodeError:
            if self._vocabulary.ids[SURROGATE] not in ids:
                return data.decode(errors="replace")
        stream = self.decode_stream(skip_special=skip_special)
        return "".join(map(stream.push, id_list(ids))) + stream.finish()

    def decode_bytes(self, ids: Iterable[int], *, skip_special: bool = False) -> bytes:
        ids = id_row(ids)
        try:
            return self._engine.decode(ids, skip_special)
        except (IndexError, TypeError):
            checked = [checked_id(value, self.vocab_size) for value in id_list(ids)]
        return self._engine.decode(checked, skip_special)

    def decode_stream(
        self, prompt_ids: Iterable[int] = (), *, skip_special: bool = False
    ) -> DecodeStream:
        """A decoder for ids that arrive one by one. It gives only what comes after the prompt."""
        return DecodeStream(self._model, id_list(prompt_ids), skip_special)

    def tokenize(
        self,
        text: str | bytes,
        *,
        allow_special: AllowSpecial = False,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> list[str]:
        ids = self.encode(text, allow_special=allow_special, dropout=dropout, seed=seed)
        return list(map(self._vocabulary.names.__getitem__, ids))

    def detokenize(
        self, tokens: Iterable[str], *, skip_special: bool = False, keep_unknown: bool = False
    ) -> str:
        """With `keep_unknown`, what is no token, such as a model's `<unk>`, stays as a word."""
        if isinstance(tokens, str):
            raise MorphPieceError("detokenize takes a list of tokens; split the text first")
        if not keep_unknown:
            return self.decode(list(map(self.token_to_id, tokens)), skip_special=skip_special)
        return "".join(
            part if isinstance(part, str) else self.decode(part, skip_special=skip_special)
            for part in runs_and_unknowns(self._vocabulary, self._engine, tokens)
        )

    def analyze(self, word: str, *, guess: bool = False) -> Analysis:
        """The word's morphemes, however it is spelled. `guess` admits an unknown stem."""
        if guess:
            return self._explainer.guess(word)
        return self._analysed.get(word) or self._analyses.add(word)

    def explain(self, word: str) -> Explanation:
        return self._explainer.explain(word)

    def segment(
        self,
        text: str,
        *,
        style: str = "canonical",
        guess: bool = False,
        protect: "Protect" = (),
        vocabulary: Mapping[str, int] | StrPath | None = None,
        threshold: int | None = None,
        dropout: float = 0.0,
        seed: int | None = None,
    ) -> str:
        """Running text as morphemes: `bat #ing`, `batt #ing`, `batt@@ ing` or `▁batt ing`.

        docs/translation.md explains the options from `protect` on.
        """
        segmenter = self._segmenter.prepared(style, guess, protect, vocabulary, threshold)
        return segmenter(text, Dropout.checked(dropout, seed))

    def token_to_id(self, token: str) -> int:
        try:
            return self._vocabulary.ids_by_name[token]
        except KeyError:
            raise MorphPieceError(f"{token!r} is not a token of this tokenizer") from None

    def id_to_token(self, token_id: int) -> str:
        return self._vocabulary.names[checked_id(token_id, self.vocab_size)]

    def vocab(self) -> dict[str, int]:
        """Every token and its id, in the order of the ids."""
        return dict(self._vocabulary.ids_by_name)

    def info(self) -> dict[str, Any]:
        """The tokenizer's settings and sizes, as plain data."""
        model, kinds = self._model, self._vocabulary.kinds
        return {
            "name": self.name,
            "languages": list(model.languages),
            "vocab_size": self.vocab_size,
            "tokens": {kind.name.lower(): kinds.count(kind) for kind in Kind},
            "special_tokens": list(self.special_tokens),
            "table_words": len(model.morphology.lookup.words),
            "analyzers": len(model.morphology.transducers),
            "kept_whole": sum(self._vocabulary.whole),
            "fallback": self._vocabulary.fallback,
            "digits": model.scanner.digits,
            "normalize": list(model.normalize),
            "format_version": container.format_version(self._data),
            "rules": model.rules,
            "fingerprint": self.fingerprint,
            "engine": self.engine,
        }

    @cached_property
    def name(self) -> str | None:
        """Which bundled tokenizer this is, such as `fin-v2`. None for one of your own."""
        return build_with(self.fingerprint, "+".join(self.languages))

    @property
    def vocab_size(self) -> int:
        return len(self._vocabulary)

    @property
    def special_tokens(self) -> dict[str, int]:
        return dict(self._vocabulary.special_ids)

    @property
    def languages(self) -> tuple[str, ...]:
        return self._model.languages

    @property
    def fingerprint(self) -> str:
        """The SHA-256 of the tokenizer's contents. Equal fingerprints mean equal ids."""
        return container.checksum(self._data)

    @property
    def engine(self) -> str:
        return self._engine.name

    def __repr__(self) -> str:
        own = f"for {'+'.join(self.languages)}" if self.languages else "with no table"
        return f"<Tokenizer {self.name or own}, {self.vocab_size} ids>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._data,)

    def _parts(
        self, text: str | bytes, specials: re.Pattern[str] | None
    ) -> list[str | bytes | int]:
        """The text as the engine takes it: normalised, with ids for admitted special tokens."""
        if isinstance(text, bytes | bytearray | memoryview):
            parts = self._parts(str(text, errors="surrogateescape"), specials)
            return [p.encode(errors="surrogateescape") if isinstance(p, str) else p for p in parts]
        if not isinstance(text, str):
            raise TypeError(f"expected str or bytes to encode, not {type(text).__name__}")
        return [
            self._vocabulary.special_ids[part] if at % 2 else self._normalizer(part)
            for at, part in enumerate(specials.split(text) if specials else [text])
        ]

    @cached_property
    def _analyses(self) -> "Analyses":
        with NO_FORK:
            from morphpiece.spelling.analyses import Analyses

        return Analyses(
            self._model, self._engine, self._normalizer, self._analysed, self._cache_bytes
        )

    @cached_property
    def _segmenter(self) -> "Segmenter":
        with NO_FORK:
            from morphpiece.segmenting.segmenter import Segmenter

        guess = self._explainer.guess
        return Segmenter(self._model, self._engine, self._normalizer, self._analyses, guess)

    @cached_property
    def _explainer(self) -> "Explainer":
        with NO_FORK:
            from morphpiece.explain import Explainer

        return Explainer(self._model, self._engine, self._normalizer, self._analyses)
