import pytest

from morphpiece import MorphPieceError
from morphpiece.evaluation.gold import read_gold

SENTENCES = [("Cats sat , well-fed .", "cat @@s sit @@ed , well @@feed ."), ("Yes .", "yes .")]
WORDS = [("well-fed", "well/-/fed"), ("cats", "cat/s"), ("dog", "dog")]


def rows_as(rows, template="{}\t{}\n"):
    return "".join(template.format(*row) for row in rows)


@pytest.mark.parametrize("rows", [SENTENCES, WORDS], ids=["sentences", "words"])
class TestSaving:
    @pytest.mark.filterwarnings("error")
    @pytest.mark.parametrize(
        "template", ['"{}","{}"\r\n', "{};{}\n", "{1}\t{0}\n", "7\t{}\t{}\tx\n"]
    )
    def test_any_delimiter_and_columns(self, write, rows, template):
        clean = read_gold(write(rows_as(rows)))
        assert [text for text, _ in clean.lines] == [text for text, _ in rows]
        assert read_gold(write(rows_as(rows, template))) == clean

    @pytest.mark.parametrize("top", ["Gold data, 2024\n\n", "Text\tZerlegung\n"])
    def test_a_title_is_reported_and_changes_nothing(self, write, rows, top):
        with pytest.warns(UserWarning, match="words.tsv:1: took .* for a title"):
            assert read_gold(write(top + rows_as(rows))) == read_gold(write(rows_as(rows)))

    def test_a_row_that_does_not_fit_is_named(self, write, rows):
        with pytest.raises(MorphPieceError, match=f"words.tsv:{len(rows) + 1}: 'stray'"):
            read_gold(write(rows_as(rows) + "stray\n"))


def test_rows_that_are_not_scored_are_reported(write):
    with pytest.warns(UserWarning, match="1 of its rows are not scored .several words"):
        read_gold(write("cats\tcat+s\ndogs\tdog+s\nice creams\tice cream+s\n"))


def test_a_first_row_that_may_be_a_header_is_refused(write):
    rows = "went\tgo\ncats\tcat @@s\n"
    with pytest.raises(MorphPieceError, match="words.tsv:1: .*heading or data.*put .* the header"):
        read_gold(write(rows))
    assert read_gold(write(f"word\tmorphemes\n{rows}")).lines[0] == ("went", ["go"])
