"""The tokenizers that the language-model experiment compares, each trained on the same texts."""

import hashlib
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import sentencepiece
from tokenizers import ByteLevelBPETokenizer

from morphpiece import Tokenizer
from morphpiece.cli.options import load_table
from morphpiece.portable import PortableTokenizer, distil

NGRAM_ARMS = ("bpe-ngrams", "morphpiece-ngrams")
ARMS = ("bpe", "unigram", "no-table", "strict", "portable", "morphpiece", "keep-whole", *NGRAM_ARMS)

_END_OF_TEXT = "<|endoftext|>"


@dataclass(frozen=True)
class Arm:
    label: str
    fingerprint: str
    encode: Callable[[str], list[int]]
    decode: Callable[[list[int]], str]
    end_of_text: int
    spellings: tuple[str, ...] = ()
    """Each id's text, if the model is to have character n-grams in its embeddings."""


@dataclass(frozen=True)
class ArmTrainer:
    texts: list[str]
    table: str
    vocab_size: int
    keep_whole: int = 0

    def train(self, name: str) -> Arm:
        match name:
            case "bpe":
                return self._byte_level_bpe
            case "bpe-ngrams":
                bpe = self._byte_level_bpe
                return _with_ngrams(bpe, [bpe.decode([id_]) for id_ in range(bpe.end_of_text)])
            case "morphpiece-ngrams":
                ids = range(self._canonical.vocab_size)
                return _with_ngrams(self.train("morphpiece"), map(self._canonical.id_to_token, ids))
            case "unigram":
                return self._unigram()
            case "no-table":
                return _ours("morphpiece, no table", self._trained(table=None))
            case "strict":
                return _ours("portable, strict", self._distilled(strict=True))
            case "portable":
                return _ours("portable", self._distilled(strict=False))
            case "keep-whole":
                tokenizer = self._trained(self.table, self.keep_whole)
                return _ours(f"morphpiece, keep_whole={self.keep_whole}", tokenizer)
            case _:
                return _ours("morphpiece, canonical", self._canonical)

    @cached_property
    def _byte_level_bpe(self) -> Arm:
        last = self.vocab_size - 1
        bpe = ByteLevelBPETokenizer()
        bpe.train_from_iterator(self.texts, vocab_size=last, show_progress=False)
        fingerprint = digest(bpe.to_str())
        return Arm("byte-level BPE", fingerprint, lambda t: bpe.encode(t).ids, bpe.decode, last)

    def _unigram(self) -> Arm:
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(self.texts),
            model_writer=model,
            vocab_size=self.vocab_size,
            hard_vocab_limit=False,
            max_sentence_length=1 << 20,
            num_threads=1,
            minloglevel=2,
            # Its defaults lose text, and what is lost costs a model no bits.
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            byte_fallback=True,
        )
        unigram = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
        fingerprint = hashlib.sha256(model.getvalue()).hexdigest()
        return Arm("Unigram", fingerprint, unigram.encode, unigram.decode, unigram.eos_id())

    @cached_property
    def _canonical(self) -> Tokenizer:
        return self._trained(self.table)

    def _trained(self, table: str | None, keep_whole: int = 0) -> Tokenizer:
        return Tokenizer.train(
            self.texts,
            table=load_table(table) if table else None,
            vocab_size=self.vocab_size,
            keep_whole=keep_whole,
            special_tokens=[_END_OF_TEXT],
        )

    def _distilled(self, strict: bool) -> PortableTokenizer:
        return distil(
            self.texts,
            teacher=self._canonical,
            vocab_size=self.vocab_size,
            strict=strict,
            special_tokens=[_END_OF_TEXT],
        )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _with_ngrams(arm: Arm, spellings: Iterable[str]) -> Arm:
    return replace(arm, label=f"{arm.label} + n-grams", spellings=tuple(spellings))


def _ours(label: str, tokenizer: Tokenizer | PortableTokenizer) -> Arm:
    end_of_text = tokenizer.special_tokens[_END_OF_TEXT]
    return Arm(label, tokenizer.fingerprint, tokenizer.encode, tokenizer.decode, end_of_text)
