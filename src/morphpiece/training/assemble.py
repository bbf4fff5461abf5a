"""Training from start to end."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from morphpiece.arrays import Ragged
from morphpiece.language import orthography
from morphpiece.model import Model
from morphpiece.normalize import Normalizer
from morphpiece.training.clitics import clitic_ids, split_unknown_clitics, suffix_chains
from morphpiece.training.counting import count_corpus
from morphpiece.training.demand import read_words
from morphpiece.training.morphology import build_casings, build_morphology
from morphpiece.training.options import Options
from morphpiece.training.selection import check_names, fixed_tokens, select_tokens
from morphpiece.training.spacing import learn_spacing, usual_spacing
from morphpiece.training.writing import build_scanner
from morphpiece.vocabulary import Vocabulary


def train_model(
    texts: Iterable[str] | None, word_counts: Mapping[str, int] | None, options: Options
) -> Model:
    fixed = fixed_tokens(options, len(build_casings(options)))
    languages = options.languages or ("und",)
    inner = {character for table in options.tables for character in table.inner_characters}
    marks = {mark for language in languages for mark in orthography(language).suffix_marks}
    inner_characters, suffix_marks = "".join(sorted(inner)), "".join(sorted(marks - inner))
    scanner = build_scanner(inner_characters, suffix_marks, options.digits)
    normalizer = Normalizer(options.normalize, languages[0])

    counts = count_corpus(texts, word_counts, scanner, normalizer)
    morphology = build_morphology(options, normalizer, counts)
    chains = suffix_chains(morphology.lexicon)
    split_unknown_clitics(counts, chains)

    # With only its fixed tokens, the model can already analyse words.
    model = Model(
        languages=options.languages,
        inner_characters=inner_characters,
        normalize=options.normalize,
        scanner=scanner,
        morphology=morphology,
        vocabulary=Vocabulary.of(usual_spacing(fixed)),
        clitic_texts=Ragged.of([]),
        clitic_ids=Ragged.of([]),
    )
    tokens, whole = select_tokens(model, counts.units, read_words(model, counts.units), options)
    check_names(tokens[: len(options.special_tokens)], tokens)
    vocabulary = Vocabulary.of(learn_spacing(tokens, counts), whole)
    clitics = clitic_ids(vocabulary, suffix_marks, chains)
    return replace(
        model,
        vocabulary=vocabulary,
        clitic_texts=Ragged.of_texts(clitics),
        clitic_ids=Ragged.of(clitics.values()),
    )
