"""How a tokenizer splits a treebank's words in running text.

Splitting nothing gets no stem right, and splitting everything thins stems and breaks names.
`morphpiece evaluate --help` defines the measures.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import regex

from morphpiece.core.language import orthography
from morphpiece.evaluation.gold import Sentence, TaggedWord
from morphpiece.evaluation.subjects import Subject
from morphpiece.io.progress import track

SHARES = {
    "right_stem": "inflected",
    "wrong_stem": "inflected",
    "name_split": "names",
    "name_stem": "inflected_names",
    "thin_stem": "content",
    "collapse": "lemmas",
    "function_split": "function",
    "bytes_or_glue": "tokens",
}
"""Each measure, and the count of which it is a percentage."""
# Other tokenizers mark no affixes, so only their lengths can be judged.
_OF_LENGTH = ("function_split", "bytes_or_glue")

_CONTENT, _FUNCTION = ("NOUN", "VERB", "ADJ"), ("ADP", "CCONJ", "SCONJ", "PART")
_LETTERS = regex.compile(r"[\p{L}\p{M}\N{ZERO WIDTH NON-JOINER}]+")
_WORD = regex.compile(rf"{_LETTERS.pattern}(?:['’:]\p{{L}}+)?")
_MARKER = regex.compile(r"[#▁]|<(?:caps?|alt|glue)\d*>")
_AFFIX = regex.compile(r"#[^#]+|[^#▁]+#")
_WASTE = regex.compile(r"<glue>|<0x..>")

Tokens = tuple[str, ...]
"""A word's tokens, without the markers."""


def treebank_scores(subject: Subject, sentences: Sequence[Sentence]) -> dict[str, float]:
    """A measure that has nothing to count is left out."""
    tally = _Tally(subject, sentences)
    for sentence in track(sentences, "Scoring on a treebank"):
        tally.add(sentence)
    counts = tally.counts
    counts["lemmas"] = sum(map(len, tally.lemmas.values()))
    counts["collapse"] = counts["lemmas"] - len(tally.lemmas)
    shares = {name: SHARES[name] for name in (SHARES if subject.ours else _OF_LENGTH)}
    ratios = {name: (100 * counts[name], counts[whole]) for name, whole in shares.items()}
    ratios["tokens_per_word"] = counts["tokens"], counts["words"]
    ratios["tokens_per_name"] = counts["name_tokens"], counts["names"]
    scores = {name: round(part / whole, 2) for name, (part, whole) in ratios.items() if whole}
    return scores | {f"n_{whole}": counts[whole] for whole in shares.values()}


class _Tally:
    def __init__(self, subject: Subject, sentences: Sequence[Sentence]) -> None:
        self._subject = subject
        self._alone = cache(self._tokens_alone)
        languages = subject.ours.languages if subject.ours else ()
        self._names_have_endings = any(orthography(code).cites_endings for code in languages)
        # A name that is a common word elsewhere in the file may fairly be split like one.
        self._common = {
            word.form.lower()
            for sentence in sentences
            for word in sentence.words
            if word.tag not in ("PROPN", "X")
        }
        self.counts: Counter[str] = Counter()
        self.lemmas: defaultdict[Tokens, set[str]] = defaultdict(set)
        """By their stems, in lower case."""

    def add(self, sentence: Sentence) -> None:
        names = list(map(self._subject.token, self._subject.encode(sentence.text)))
        self.counts["words"] += len(sentence.text.split())
        self.counts["tokens"] += len(names)
        self.counts["bytes_or_glue"] += sum(bool(_WASTE.fullmatch(name)) for name in names)
        for word, tokens in self._words_with_tokens(sentence, names):
            is_inflected = word.form.casefold() != word.lemma.casefold()
            if word.tag == "PROPN" and word.form[0].isupper():
                self._add_name(word, tokens, is_inflected)
            elif word.tag in _CONTENT:
                self._add_content_word(word, tokens, is_inflected)
            elif word.tag in _FUNCTION and not is_inflected:
                self.counts.update(function=1, function_split=len(tokens) > 1)

    def _add_name(self, word: TaggedWord, tokens: Tokens, is_inflected: bool) -> None:
        if is_inflected:
            is_lowered = word.form[0].lower() == word.lemma[0]
            lemma = self._alone(word.form[0] + word.lemma[1:] if is_lowered else word.lemma)
            if self._names_have_endings and len(lemma) > 1 and _AFFIX.fullmatch(lemma[-1]):
                lemma = lemma[:-1]
            self.counts.update(inflected_names=1, name_stem=tokens[: len(lemma)] == lemma)
        elif word.form.lower() not in self._common:
            stems = _stems(tokens)
            has_only_ending = stems == tokens[:-1] and tokens and tokens[0][0].isupper()
            is_whole = stems == tokens or (self._names_have_endings and has_only_ending)
            self.counts.update(names=1, name_split=not is_whole, name_tokens=len(tokens))

    def _add_content_word(self, word: TaggedWord, tokens: Tokens, is_inflected: bool) -> None:
        stems, expected = _stems(tokens), _stems(self._alone(word.lemma))
        is_split, letters = stems != tokens, len("".join(stems).replace("#", ""))
        self.counts.update(content=1, thin_stem=is_split and 2 * letters < len(word.lemma))
        self.lemmas[tuple(map(str.lower, expected))].add(word.lemma.lower())
        if is_inflected:
            is_right = bool(stems) and stems == expected
            self.counts.update(inflected=1, right_stem=is_right, wrong_stem=is_split > is_right)

    def _words_with_tokens(
        self, sentence: Sentence, names: Sequence[str]
    ) -> Iterator[tuple[TaggedWord, Tokens]]:
        text, by_start = sentence.text, defaultdict(list)
        for name, (start, end) in zip(names, self._subject.spans(text), strict=True):
            if not _MARKER.fullmatch(name):
                by_start[_first_letter(text, start, end)].append(name)
        end = 0
        for word in sentence.words:
            if (start := text.find(word.form, end)) >= 0:
                end = start + len(word.form)
                if _WORD.fullmatch(word.form) and _LETTERS.fullmatch(word.lemma):
                    yield word, tuple(name for at in range(start, end) for name in by_start[at])

    def _tokens_alone(self, word: str) -> Tokens:
        names = map(self._subject.token, self._subject.encode(word))
        return tuple(name for name in names if not _MARKER.fullmatch(name))


def _first_letter(text: str, start: int, end: int) -> int:
    """A suffix with no letters belongs to the word before it, and a leading space to the next."""
    if start == end:
        return start if _LETTERS.match(text, start) else start - 1
    return start + (end - start > 1 and text[start] == " ")


def _stems(tokens: Tokens) -> Tokens:
    return tuple(token for token in tokens if not _AFFIX.fullmatch(token))
