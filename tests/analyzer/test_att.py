import pytest

from conftest import FIXTURES, command
from morphpiece import Analyzer, MorphPieceError


def chain(*labels):
    """One path. A label is `upper:lower`, or one symbol for both sides."""
    pairs = ((label.split(":") * 2)[:2] for label in labels)
    arcs = (f"{at}\t{at + 1}\t{upper}\t{lower}\n" for at, (upper, lower) in enumerate(pairs))
    return "".join(arcs) + f"{len(labels)}\n"


def split(path, word, **marks):
    return " ".join(Analyzer.from_att(path, language="qaa", **marks).analyze(word).morphemes)


def test_epsilon_is_a_letter_among_greek_ones(write):
    assert split(write(chain(*"νερ", "+:@0@", "ο")), "νερο") == "νερ #ο"
    assert split(write(chain(*"νερ", "+:+", "ο")), "νερο") == "νερ #ο"
    assert split(write(chain(*"cat", "+:ε", "s")), "cats") == "cat #s"
    with pytest.raises(MorphPieceError, match="words.tsv:4: ε could be a Greek letter"):
        split(write(chain(*"νερ", "+:ε", "ο")), "νερο")


@pytest.mark.parametrize(
    ("ending", "word", "expected"),
    [
        (["+N:s", "+Pl:@0@"], "cats", "cat #s"),
        (["+N:e", "+Pl:s"], "cates", "cat #es"),
        (["+N:@0@", "+Pl:s"], "cats", "cat #s"),
        (["+N:i", "+Pl:@0@", "+Px:n", "+Gen:@0@"], "catin", "cat #i #n"),
        (["+N:@0@", "+Pl:i", "+Px:t", "+Gen:n"], "catitn", "cat #it #n"),
    ],
)
def test_a_suffix_may_be_written_by_an_earlier_tag(write, ending, word, expected):
    assert split(write(chain(*"cat", *ending)), word, suffix_marks=["+Pl", "+Gen"]) == expected


def test_too_many_paths_are_refused_without_walking_them(write, monkeypatch):
    monkeypatch.setattr("morphpiece.analyzer.att_import._Importer._extended", None)
    arcs = "".join(f"{at}\t{at + 1}\t{each}\t{each}\n" for at in range(30) for each in "ab")
    with pytest.raises(MorphPieceError, match="over 5,000,000 steps"):
        split(write(arcs + "30\t31\t+\t@0@\n31\t32\ts\ts\n32\n"), "a")


def test_many_paths_that_spell_the_same_are_read(write):
    arcs = "".join(f"{at}\t{at + 1}\ta\ta\t{cost}\n" for at in range(30) for cost in (2, 1))
    assert split(write(arcs + "30\t31\t+\t@0@\n31\t32\ts\ts\n32\n"), "a" * 30 + "s")


def test_an_import_says_how_much_it_left_out(write, tmp_path):
    def said(path, *options):
        done = command("analyzer", "import", path, "-l", "eng", "-o", tmp_path / "out", *options)
        return done.stderr.decode()

    assert "and left out none" in said(FIXTURES / "foma.att", "--prefix-mark", "=")
    looped = write(chain("a", "+:@0@", "s") + "1\t0\tb\tb\n0\t1\t@_SPACE_@\t@_SPACE_@\n")
    assert "left out 3 (2 with a loop inside a morpheme, 1 with a space or a #)" in said(looped)
    lemmas = chain(*"cat", "<n>:s", "<pl>:@0@") + "9\t0\t+\t@0@\n"
    assert "morphpiece table build" in said(write(lemmas))
    assert "morphpiece table build" in said(write(chain(*"cat") + "--\n" + chain(*"dog")))
