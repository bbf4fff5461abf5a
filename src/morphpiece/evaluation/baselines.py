"""The usual tokenizers, trained with their own libraries."""

import io
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, pairwise

import regex

from morphpiece.core.morphemes import MAX_WORD_CHARACTERS
from morphpiece.errors import MorphPieceError, require_extra
from morphpiece.evaluation.subjects import Subject, hugging_face_subject, sentencepiece_subject

_WORD = regex.compile(r" ?[\p{L}\p{M}]+| ?\S|\s")
_MORFESSOR_TYPES = 5_000
_UNKNOWN = "\N{REPLACEMENT CHARACTER}"


def byte_level_bpe(texts: Sequence[str], size: int) -> Subject:
    library = require_extra("tokenizers", "compare", "the BPE baseline")
    tokenizer = library.Tokenizer(library.models.BPE())
    tokenizer.pre_tokenizer = library.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = library.decoders.ByteLevel()
    alphabet = library.pre_tokenizers.ByteLevel.alphabet()
    trainer = library.trainers.BpeTrainer(
        vocab_size=size, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return hugging_face_subject("byte-level BPE", tokenizer)


def wordpiece(texts: Sequence[str], size: int) -> Subject:
    library = require_extra("tokenizers", "compare", "the WordPiece baseline")
    tokenizer = library.Tokenizer(library.models.WordPiece(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = library.pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = library.decoders.WordPiece()
    trainer = library.trainers.WordPieceTrainer(
        vocab_size=size, special_tokens=["[UNK]"], show_progress=False
    )
    tokenizer.train_from_iterator(texts, trainer)
    return hugging_face_subject("WordPiece", tokenizer)


def unigram(texts: Sequence[str], size: int) -> Subject:
    library = require_extra("sentencepiece", "compare", "the Unigram baseline")
    model = io.BytesIO()
    try:
        library.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            max_sentence_length=1 << 20,
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        cause = str(error).strip().rpartition("] ")[2]
        raise MorphPieceError(f"cannot train Unigram ({cause}); leave that baseline out") from error
    return sentencepiece_subject("Unigram", model.getvalue())


def morfessor(texts: Sequence[str], size: int) -> Subject:
    """The commonest morphs get ids, and the others are spelled out."""
    from morphpiece.table.grammar.endings import train_morfessor

    words = Counter(word.strip() for text in texts for word in _WORD.findall(text))
    common = [word for word, _ in words.most_common() if 1 < len(word) <= MAX_WORD_CHARACTERS]
    split = cache(
        train_morfessor(dict.fromkeys(common[:_MORFESSOR_TYPES] or ["a"], 1), step="Morfessor")
    )

    def morphs(word: str) -> list[str]:
        letters = word.strip()
        first, *rest = split(letters) if 1 < len(letters) <= MAX_WORD_CHARACTERS else [letters]
        return [word[: len(word) - len(letters)] + first, *rest]

    def pieces(text: str) -> list[str]:
        return [morph for word in _WORD.findall(text) for morph in morphs(word)]

    return _listed("Morfessor", pieces, texts, size, spell_out=True)


def characters(texts: Sequence[str], size: int) -> Subject:
    return _listed("characters", list, texts, size)


def words(texts: Sequence[str], size: int) -> Subject:
    return _listed("whole words", _WORD.findall, texts, size)


BASELINES = {
    "bpe": byte_level_bpe,
    "wordpiece": wordpiece,
    "unigram": unigram,
    "morfessor": morfessor,
    "characters": characters,
    "words": words,
}


def _listed(
    name: str,
    split: Callable[[str], list[str]],
    texts: Sequence[str],
    size: int,
    *,
    spell_out: bool = False,
) -> Subject:
    """A tokenizer whose vocabulary is the commonest of the pieces that `split` gives."""
    counts = Counter(piece for text in texts for piece in split(text))
    alphabet = sorted({letter for piece in counts for letter in piece}) if spell_out else []
    ranked = (piece for piece, _ in counts.most_common())
    tokens = list(dict.fromkeys([_UNKNOWN, *alphabet, *ranked]))[:size]
    ids = {token: at for at, token in enumerate(tokens)}

    def pieces(text: str) -> list[str]:
        return [
            part
            for piece in split(text)
            for part in (piece if spell_out and piece not in ids else [piece])
        ]

    return Subject(
        name,
        len(tokens),
        lambda text: [ids.get(piece, 0) for piece in pieces(text)],
        lambda text: list(pairwise(accumulate(map(len, pieces(text)), initial=0))),
        lambda encoded: "".join(tokens[at] for at in encoded),
        tokens.__getitem__,
        unknown_id=0,
    )
