"""The output of real analyzers, as a source."""

import os
import shutil
import subprocess

import pytest

from conftest import command
from morphpiece import MorphPieceError, MorphTable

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
PROGRAMS = {
    "lt-proc": "lt-comp lr a.dix a.bin && lt-proc a.bin < words > out",
    "hfst-lookup": "hfst-lexc a.lexc | hfst-invert > a.fst && hfst-lookup -q a.fst < words > out",
    "flookup": "foma -e 'read lexc a.lexc' -e 'save stack a.bin' -s && flookup a.bin < words > out",
}


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_program_s_output_gives_lemmas_and_forms(program, write, tmp_path):
    if not (shutil.which(PROGRAMS[program].split()[0]) or os.getenv("CI")):
        pytest.skip(f"needs {program}")
    write(LEXC, "a.lexc")
    write(DIX, "a.dix")
    listing = command("table", "words", write(" ".join(WORDS), "corpus.txt"), "-l", "eng")
    write(listing.stdout, "words")
    subprocess.run(PROGRAMS[program], shell=True, cwd=tmp_path, check=True, capture_output=True)
    table = MorphTable.build(tmp_path / "out", language="eng")
    assert table == {n: (n,) for n in NOUNS} | {f"{n}s": (n, "#s") for n in NOUNS}
    assert table.report.dropped["unknown to the analyzer"] == 1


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
