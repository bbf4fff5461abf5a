"""The output of real analyzers, as a source."""

import os
import shutil
import subprocess

import pytest

from conftest import command
from morphpiece import MorphPieceError, MorphTable
from morphpiece.table.sources import read_rows

NOUNS = "cat dog bird horse lamp".split()
WORDS = [*NOUNS, *(f"{noun}s" for noun in NOUNS), "zzz"]
LEXC = """Multichar_Symbols +N +Sg +Pl
LEXICON Root
{}
LEXICON Number
+N+Sg:0 # ;
+N+Pl:s # ;
""".format("\n".join(f"{noun} Number ;" for noun in NOUNS))
DIX = """<dictionary><alphabet>abcdefghijklmnopqrstuvwxyz</alphabet>
<sdefs><sdef n="n"/><sdef n="sg"/><sdef n="pl"/></sdefs>
<pardefs><pardef n="number">
<e><p><l></l><r><s n="n"/><s n="sg"/></r></p></e>
<e><p><l>s</l><r><s n="n"/><s n="pl"/></r></p></e>
</pardef></pardefs><section id="main" type="standard">{}</section></dictionary>
""".format("".join(f'<e><i>{noun}</i><par n="number"/></e>' for noun in NOUNS))
HFST = "hfst-lexc a.lexc > g.fst && hfst-invert g.fst > a.fst && hfst-fst2fst -w a.fst > a.ol && "
FOMA = "foma -e 'read lexc a.lexc' -e 'save stack a.bin' -s > log && "
LTTOOLBOX = "lt-comp lr a.dix a.bin > log && "
# How to compile, the program, and how many words it does not know.
PROGRAMS = [
    (LTTOOLBOX, "lt-proc a.bin < words", 1),
    (LTTOOLBOX, "lt-proc -W a.bin < words", 1),
    (LTTOOLBOX, "lt-proc a.bin < formatted", 1),
    (LTTOOLBOX, "lt-expand a.dix", 0),
    (HFST, "hfst-lookup -q a.fst < words", 1),
    (HFST, "hfst-lookup -q g.fst < analyses", 1),
    (HFST, "hfst-optimized-lookup -w a.ol < words", 1),
    (HFST, "hfst-optimized-lookup --echo a.ol < words", 1),
    (HFST, "hfst-proc -W a.ol < words", 1),
    (HFST, "hfst-fst2strings -w g.fst", 0),
    (FOMA, "flookup a.bin < words", 1),
    (FOMA, "flookup -i a.bin < analyses", 1),
]


@pytest.fixture
def output(write, tmp_path):
    def printed(compiling, program):
        if not (shutil.which(program.split()[0]) or os.getenv("CI")):
            pytest.skip(f"needs {program}")
        write(LEXC, "a.lexc")
        write(DIX, "a.dix")
        write("".join(f"{word}\n" for word in WORDS), "words")
        tagged = [f"{noun}+N+{number}\n" for noun in NOUNS for number in ("Sg", "Pl")]
        write("".join([*tagged, "zzz+N+Pl\n"]), "analyses")
        marked_up = (f'[<i\nid="^a/b$"\n\ntitle="x^2 \\]">]{word}[</i>\n]' for word in WORDS)
        write("".join(marked_up), "formatted")
        script = f"{compiling}{program} > out"
        subprocess.run(script, shell=True, cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / "out"

    return printed


@pytest.mark.parametrize(("compiling", "program", "unknown"), PROGRAMS, ids=lambda x: str(x)[:30])
def test_a_program_s_output_gives_lemmas_and_forms(output, compiling, program, unknown):
    path = output(compiling, program)
    table = MorphTable.build(path, language="eng")
    assert table == {n: (n,) for n in NOUNS} | {f"{n}s": (n, "#s") for n in NOUNS}
    assert (
        table.report.dropped.total() == table.report.dropped["unknown to the analyzer"] == unknown
    )
    assert {row.features.lower() for row in read_rows(path)} == {"n;sg", "n;pl"}


@pytest.mark.parametrize("program", ["hfst-proc --cg a.ol", "hfst-lookup -q -O cg a.fst"])
def test_constraint_grammar_s_format_is_refused(output, program):
    with pytest.raises(MorphPieceError, match="Constraint Grammar"):
        MorphTable.build(output(HFST, f"{program} < words"), language="eng")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("^cat<n><pl>/gato<n><m><pl>$\n", ":1: 'cat<n><pl>' is an analysis"),
        ("^cats/cat<n><pl>$\n^cat/cat<n>$ [<i\n^dogs/dog<n><pl>$\n", "no ] closes"),
    ],
)
def test_a_stream_that_would_be_misread_is_refused(write, text, cause):
    with pytest.raises(MorphPieceError, match=cause):
        MorphTable.build(write(text), language="eng")


def test_whole_weights_are_read_with_tags_that_we_do_not_know(write):
    lines = "".join(f"{noun}s\t{noun}+Subst+Flt\t2\n\n" for noun in NOUNS)
    assert MorphTable.build(write(lines), language="eng")["cats"] == ("cat", "#s")


def test_a_function_word_stays_whole_and_a_compound_has_its_parts(write):
    lines = "^as/a<n><pl>/as<pr>$\n^cats/cat<n><pl>$\n^catfishes/cat<n><cmp>+fish<n><pl>$\n"
    table = MorphTable.build(write(lines), language="qaa")
    assert (table["as"], table["catfishes"]) == (("as",), ("cat", "fish", "#es"))


def test_an_analyzer_that_knew_no_word_may_be_a_generator(write):
    with pytest.raises(MorphPieceError, match="knew none of the 2 words; .* hfst-invert"):
        MorphTable.build(write("cats\t+?\n\ndogs\t+?\n"), language="eng")


def test_words_are_listed_by_frequency(write):
    corpus = write("the cat, the dog and the cat\n", "corpus.txt")
    listing = command("table", "words", corpus, "-l", "eng", "--limit", 2, "--counts")
    assert listing.stdout == b"the\t3\ncat\t2\n"
