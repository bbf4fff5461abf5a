"""Training from start to end."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from morphpiece.core.engine import start_engine
from morphpiece.core.language import orthography
from morphpiece.core.model import Model
from morphpiece.core.normalize import Normalizer
from morphpiece.core.vocabulary import Vocabulary
from morphpiece.io.arrays import Ragged, numbers
from morphpiece.io.progress import without_collecting
from morphpiece.training.counting import Counts, build_scanner, count_corpus
from morphpiece.training.morphology import build_casings, build_morphology, read_words
from morphpiece.training.options import Options
from morphpiece.training.selection import check_names, fixed_tokens, select_tokens
from morphpiece.training.spacing import (
    clitic_ids,
    learn_spacing,
    split_off_elisions,
    split_unknown_clitics,
    suffix_chains,
    usual_spacing,
)

_SAMPLE_WORDS = 6
_SAMPLE_TEXTS = (
    "a.b x_y f(x1) [2nd] 'a' “b”\N{NO-BREAK SPACE}c\n\n    http://d.e/12345",
    "l'eau d’un Anna's e\N{COMBINING ACUTE ACCENT} किताबें a\N{ZERO WIDTH NON-JOINER}b 😀",
)


@without_collecting()
def train_model(
    texts: Iterable[str] | None, word_counts: Mapping[str, int] | None, options: Options
) -> Model:
    fixed = fixed_tokens(options, len(build_casings(options)))
    inner = "".join(sorted({c for table in options.tables for c in table.inner_characters}))
    scanner = build_scanner(inner, _suffix_marks(options.languages, inner), options.digits)
    normalizer = Normalizer(options.normalize, (*options.languages, "und")[0])
    counts = count_corpus(texts, word_counts, scanner, normalizer)
    if not options.tables and options.analyzer == "auto":
        warnings.warn(
            "there is no table, so no word is split at its morphemes; give one, as in "
            "--table finnish, or ask for a plain subword tokenizer with --analyzer none",
            stacklevel=4,
        )
    # With only its fixed tokens, the model can already analyse words.
    model = Model(
        languages=options.languages,
        inner_characters=inner,
        normalize=options.normalize,
        scanner=scanner,
        morphology=build_morphology(options, normalizer, counts),
        vocabulary=Vocabulary.of(usual_spacing(fixed)),
        clitic_texts=Ragged.of([]),
        clitic_ids=Ragged.of([]),
        elisions=numbers(()),
    )
    return next(_with_vocabularies(model, counts, [options]))


def retrained_models(
    model: Model, texts: Iterable[str], keep_whole: Iterable[int]
) -> Iterator[Model]:
    """The same morphology and settings with a vocabulary for `texts`, for each `keep_whole`."""
    vocabulary = model.vocabulary
    options = Options(
        tables=(),
        analyzer=None,
        vocab_size=len(vocabulary),
        keep_whole=0,
        fallback=vocabulary.fallback,
        digits=model.scanner.digits,
        special_tokens=tuple(vocabulary.special_ids),
        normalize=model.normalize,
    )
    normalizer = Normalizer(model.normalize, (*model.languages, "und")[0])
    inner = model.inner_characters
    scanner = build_scanner(inner, _suffix_marks(model.languages, inner), options.digits)
    model = replace(model, scanner=scanner, samples=())
    counts = count_corpus(texts, None, scanner, normalizer)
    settings = [replace(options, keep_whole=number) for number in keep_whole]
    return _with_vocabularies(model, counts, settings)


def _with_vocabularies(model: Model, counts: Counts, settings: list[Options]) -> Iterator[Model]:
    scanner, marks = model.scanner, _suffix_marks(model.languages, model.inner_characters)
    chains = suffix_chains(model.morphology.lookup)
    elisions = split_off_elisions(counts, scanner, model.languages, chains if marks else ())
    split_unknown_clitics(counts, marks, chains)
    readings = read_words(model, counts.units)
    for options in settings:
        tokens, whole, costs = select_tokens(model, counts, readings, elisions, options)
        check_names(tokens[: len(options.special_tokens)], tokens)
        usual = Vocabulary.of(usual_spacing(tokens), (), options.fallback, costs)
        elided = [token for token in elisions if token in usual.ids]
        follows = learn_spacing(usual, scanner, counts, elided)
        vocabulary = Vocabulary.of(follows, whole, options.fallback, costs)
        clitics = clitic_ids(vocabulary, scanner, marks, chains)
        yield _with_samples(
            replace(
                model,
                vocabulary=vocabulary,
                clitic_texts=Ragged.of_texts(clitics),
                clitic_ids=Ragged.of(clitics.values()),
                elisions=numbers(map(vocabulary.ids.__getitem__, elided)),
                recases=bool(model.morphology.lookup.morphemes),
            )
        )


def _suffix_marks(languages: tuple[str, ...], inner_characters: str) -> str:
    marks = {mark for code in languages or ("und",) for mark in orthography(code).suffix_marks}
    return "".join(sorted(marks - set(inner_characters)))


def _with_samples(model: Model) -> Model:
    """Stored encodings, by which an engine that would read the file wrongly is found out.

    The texts are fixed or come from the table, so that the file gives no corpus away.
    """
    listed = model.morphology.lookup.words.texts
    words = listed[:: len(listed) // _SAMPLE_WORDS + 1]
    # A word that has lost its last letter is most often left to the analyzer or the fallback.
    texts = [*_SAMPLE_TEXTS, *(f"{word} {word.capitalize()} {word[:-1]}" for word in words)]
    engine = start_engine(model)
    return replace(model, samples=tuple((text, engine.encode(text)) for text in texts))
