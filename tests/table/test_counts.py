import pytest

from conftest import command
from morphpiece import MorphPieceError
from morphpiece.table.sources.counts import read_counts

COUNTS = [("café", 1200), ("cat", 7)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "content",
    [
        "café 1200\ncat 7\n",
        "   1200 café\n      7 cat\n",
        "Counts,\n,\nword, count\ncafé, 1200,\ncat, 7, checked\n,\n",
        '"word";"n"\r\n"café";"1200"\r\n"cat";"7"',
        "rank,word,count\n1,café,1200\n2,cat,7\n",
        "Rank Word Frequency\n1 café 1200\n2 cat 7\n",
        "Words of 2024,2\nid\tlemma\tword\tdocs\tcount\n1\tx\tcafé\t3\t1200\n2\ty\tcat\t2\t7\n",
        ",word,count\n0,café,1200\n1,cat,7\n",
        "rank,word,Anzahl\n1,café,1200\n2,cat,7\n",
        ",café,1200\n,cat,7\n",
        "café,1200,12.0%\ncat,7,0.07%\n",
        "café,1200,NOUN\ncat,7,NOUN\n",
        "word,count\ncafé,1200\nword,count\ncat,7\n",
    ],
)
def test_a_heading_or_the_only_fit_decides_the_columns(write, content):
    assert list(read_counts(write(content))) == COUNTS


@pytest.mark.parametrize(
    "content",
    [
        "1,café,1200\n2,cat,7\n",
        "1 café 1200\n2 cat 7\n",
        "café\t3\t1200\ncat\t2\t7\n",
        "café\tNOUN\t1200\ncat\tNOUN\t7\n",
    ],
)
def test_where_several_readings_fit_the_user_chooses(write, content):
    with pytest.raises(MorphPieceError, match="words.tsv:1: .*--count-columns"):
        list(read_counts(write(content)))
    columns = f"count=3,word={2 if content[0] == '1' else 1}"
    assert list(read_counts(write(content), columns=columns)) == COUNTS


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("the,5,000\n", 1),
        ("Top words, 2024\nthe,12\ncat,3\n", 1),
        ("the,5\nword,count\nof,4\n", 1),
        ("the,5,000\nof,4,120\n", 1),
        ("the,5,000\nof,900\nand,800\n", 1),
        ("word,count\nthe,5,000\nof,4,120\n", 2),
        ("word,count,notes\nthe,5,000\nof,900,\nand,800,\n", 2),
        ("the 5,000\nof 4,120\n", 1),
        ("the 5 000\nof 900\nand 800\n", 1),
        ("the,n/a\nof,900\n", 1),
        ("word,count\nthe,many\nof,900\n", 2),
        ("rank,word\n1,the\n2,of\n", 2),
        ("".join(f"{rank},{word}\n" for rank, word in enumerate("abcdefg", 1)), 1),
        *((f"cat;7\ndog;{count}\n", 2) for count in ["1.200", "1 200", "1,200", "n/a", "-3", ""]),
    ],
)
def test_an_unclear_count_is_refused(write, content, line):
    with pytest.raises(MorphPieceError, match=f"words.tsv:{line}: "):
        list(read_counts(write(content)))


def test_a_header_that_is_only_guessed_is_reported(write):
    with pytest.warns(UserWarning, match="words.tsv:1: took 'Wort Anzahl' for a title"):
        assert list(read_counts(write("Wort;Anzahl\ncafé;1200\ncat;7\n"))) == COUNTS


def test_numbers_commas_and_phrases_can_be_counted(write):
    counted = dict(read_counts(write("  9 ,\n  8 the\n  5 2024\n  3 New York\n  2 of\n")))
    assert counted == {",": 9, "the": 8, "2024": 5, "New York": 3, "of": 2}


def test_a_row_of_totals_is_no_word(write):
    assert dict(read_counts(write("cat;7\ndog;5\nTotal;12\n"))) == {"cat": 7, "dog": 5}
    assert dict(read_counts(write("cat;7\ndog;5\nTotal;3\n")))["Total"] == 3


def test_the_options_reach_a_file_of_counts(write, tmp_path):
    counts = write("1,café,1200\n2,cat,7\n".encode("cp1252"))
    options = ("--encoding", "cp1252", "--count-columns", "2,3", "-o", tmp_path / "out")
    assert command("train", "--counts", counts, *options).returncode == 0
    assert command("tokenize", "-m", tmp_path / "out", "café").stdout.decode() == "café\n"
