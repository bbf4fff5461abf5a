"""The measures on a treebank, each against a count worked out in advance."""

import json

import pytest
from click.testing import CliRunner

from morphpiece import MorphTable, Tokenizer
from morphpiece.cli import cli
from morphpiece.evaluation import baselines
from morphpiece.evaluation.gold import read_gold
from morphpiece.evaluation.scores import score_tokenizer
from morphpiece.evaluation.subjects import our_subject
from morphpiece.evaluation.treebank import treebank_scores

ENTRIES = {
    "cats": "cat #s",
    "news": "new #s",
    "kindness": "kind #ness",
    "leaves": "leave #s",
    "unkindness": "un# kind #ness",
    "Annas": "Anna #s",
    "into": "in #to",
    "rogers": "roger #s",
}
TAGGED = """Cats cat NOUN, leaves leaf NOUN, went go VERB, into into ADP, of of ADP
    unkindness unkindness NOUN, kind kind ADJ
    Rogers Rogers PROPN, Annas Anna PROPN, Bob Bob PROPN"""


def conllu(tagged, comments=True):
    blocks = []
    for line in tagged.splitlines():
        words = [each.split() for each in line.split(",")]
        rows = ["\t".join([str(at), *word, *"______"]) for at, word in enumerate(words, 1)]
        text = ["# text = " + " ".join(word[0] for word in words)] * comments
        blocks.append("\n".join(text + rows))
    return "\n\n".join(blocks) + "\n"


def trained(entries, language="eng", **options):
    table = MorphTable.from_entries(entries, language=language)
    words = " ".join([*entries, "Cats went of kind Bob Anna leaf go"])
    return Tokenizer.train([words] * 9, table=table, analyzer=None, **options)


def scores_of(tokenizer, path):
    return treebank_scores(our_subject("", tokenizer), read_gold(path).sentences)


@pytest.mark.parametrize("comments", [True, False])
def test_each_measure(write, comments):
    assert scores_of(trained(ENTRIES), write(conllu(TAGGED, comments))) == {
        "right_stem": 33.33,  # Cats, of it, leaves and went
        "wrong_stem": 33.33,  # leaves
        "name_split": 50.0,  # Rogers, of it and Bob
        "name_stem": 100.0,
        "thin_stem": 20.0,  # unkindness
        "collapse": 20.0,  # unkindness and kind
        "function_split": 50.0,
        "bytes_or_glue": 0.0,
        "tokens_per_word": 1.9,
        "tokens_per_name": 1.5,
        "n_inflected": 3,
        "n_names": 2,
        "n_inflected_names": 1,
        "n_content": 5,
        "n_lemmas": 5,
        "n_function": 2,
        "n_tokens": 19,
    }


def test_a_word_that_is_kept_whole_has_no_stem(write):
    path = write(conllu("cats cat NOUN"))
    assert scores_of(trained(ENTRIES, keep_whole=100), path)["right_stem"] == 0


@pytest.mark.parametrize(("language", "split", "stem"), [("pol", 0, 100), ("eng", 100, 0)])
def test_a_name_may_have_an_ending_where_the_dictionary_form_has_one(write, language, split, stem):
    tokenizer = trained({"Warszawa": "Warszaw #a", "Warszawy": "Warszaw #y"}, language)
    scores = scores_of(tokenizer, write(conllu("Warszawa Warszawa PROPN, Warszawy Warszawa PROPN")))
    assert (scores["name_split"], scores["name_stem"]) == (split, stem)


def test_a_fused_word_is_read_as_it_is_written(write):
    rows = ["1-2 del _ _", "1 de de ADP", "2 el el DET", "2.1 va ir VERB", '3 "sí" sí X']
    text = "".join("\t".join([*row.split(), *"______"]) + "\n" for row in rows)
    (sentence,) = read_gold(write(text + "4\tcasa\tcasa\tNOUN" + "\t_" * 6)).sentences
    assert sentence.text == 'del "sí" casa'
    assert sentence.words[0] == ("del", "de", "ADP")


def test_another_tokenizer_is_judged_by_length_alone(write):
    sentences = read_gold(write(conllu(TAGGED))).sentences
    scores = treebank_scores(baselines.characters([TAGGED], 100), sentences)
    assert "right_stem" not in scores
    assert (scores["function_split"], scores["tokens_per_name"]) == (100, 4.5)


def test_evaluate_names_the_measures_by_their_file(small_file, write):
    gold = write(conllu(TAGGED), "mine.conllu")
    arguments = ["evaluate", "-m", str(small_file), "--gold", str(gold)]
    assert "right_stem, % (mine.conllu)" in CliRunner().invoke(cli, arguments).stdout
    scores = json.loads(CliRunner().invoke(cli, [*arguments, "--json"]).stdout)
    assert scores["n_inflected:mine.conllu"] == 3 and "stem_sharing:mine.conllu" in scores


def test_a_treebank_that_is_not_in_nfc_is_reported(small, write):
    gold = read_gold(write(conllu("cafe\N{COMBINING ACUTE ACCENT}s cafe NOUN")))
    with pytest.warns(UserWarning, match="1 words are not in NFC"):
        score_tokenizer(our_subject("", small), None, [gold])
