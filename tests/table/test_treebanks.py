import pytest

from morphpiece import MorphTable
from morphpiece.evaluation.gold import read_gold


def treebank(*tokens):
    """Each token is its first cells, with spaces between them."""
    rows = ([*token.split(), *"_" * 10][:10] for token in tokens)
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    ("form", "lemma", "split"),
    [
        ("raudteed", "raud_tee", "raud tee #d"),
        ("raudteed", "raud#tee", "raud tee #d"),
        ("raudteed", "raud+tee", "raud tee #d"),
        ("lugemised", "luge=mise", "lugemise #d"),
        ("teed", "tee2", "tee #d"),
        ("teed", "tee-1", "tee #d"),
        ("teed", "tee_1|tegema", "tee #d"),
    ],
)
def test_marks_in_a_lemma_are_no_letters(write, form, lemma, split):
    path = write(treebank(f"1 {form} {lemma} NOUN", "2 majad maja NOUN", "3 puud puu NOUN"))
    assert MorphTable.build(path, language="est")[form] == tuple(split.split())
    assert read_gold(path).lemmas[0] == (form, form[:-1])


def test_a_korean_lemma_is_a_segmentation(write):
    tokens = [
        "1 정부가 정부+가 NOUN NNG+JKS",
        "2 갔다 가+았+다 VERB",
        "3 대학교수는 대학+교수+는 NOUN NNG+NNG+JX",
    ]
    assert dict(MorphTable.build(write(treebank(*tokens)), language="kor")) == {
        "정부가": ("정부", "#가"),
        "갔다": ("가", "#았", "#다"),
        "대학교수는": ("대학", "교수", "#는"),
    }


@pytest.mark.parametrize(
    ("tokens", "word", "split"),
    [
        (["1-2 Del", "1 De de ADP", "2 el el DET"], "del", "de #el"),
        (
            ["1-3 dárselo", "1 dar dar VERB", "2 se él PRON", "3 lo él PRON"],
            "dárselo",
            "dar #se #lo",
        ),
        (["1-3 ובבית", "1 ו ו CCONJ", "2 ב ב ADP", "3 בית בית NOUN"], "ובבית", "ו# ב# בית"),
        (
            ["1-3 ביתו", "1 בית_ בית NOUN", "2 _של_ של ADP", "3 _הוא הוא PRON"],
            "ביתו",
            "בית #של #הוא",
        ),
    ],
)
def test_a_multiword_token_is_a_segmentation(write, tokens, word, split):
    table = MorphTable.build(write(treebank(*tokens)), language="qaa")
    assert table[word] == tuple(split.split()) and table.entry(word).line == 1
