"""Exchange with real pynini and foma."""

import shutil
import subprocess

import pytest

from conftest import DATA
from morphpiece import Analyzer, MorphPieceError

pynini = pytest.importorskip("pynini")

WORDS = "reblogging untidiness unmarried rebaking doghouses hoping hopped cat travelled".split()


def test_pyninis_shortest_path_is_our_analysis(analyzer, english_table, tmp_path):
    import pywrapfst

    analyzer.to_att(tmp_path / "out.att")
    symbols = pynini.SymbolTable.read_text(str(tmp_path / "out.att.syms"))
    compiler = pywrapfst.Compiler(isymbols=symbols, osymbols=symbols)
    compiler.write((tmp_path / "out.att").read_text("utf-8"))
    machine = pynini.Fst.from_pywrapfst(compiler.compile()).arcsort("ilabel")
    for word in [*WORDS, *english_table]:
        paths = pynini.accep(" ".join(word), token_type=symbols) @ machine
        best = pynini.shortestpath(paths).paths(output_token_type=symbols)
        analysis, cost = analyzer.alternatives(word)[0]
        assert (
            tuple(best.ostring().split()) == analysis.morphemes == analyzer.analyze(word).morphemes
        )
        assert float(best.weight()) == pytest.approx(cost, abs=1e-3)


def assert_reads_the_toy_grammar(path):
    analyzer = Analyzer.from_att(path, language="eng", prefix_marks=["="])
    assert analyzer.analyze("unbatting").morphemes == ("un#", "bat", "#ing")
    assert analyzer.generate(["sauté", "#ing"]) == "sautéing" and analyzer.analyze("sautéing")
    assert analyzer.analyze("bating") is None


@pytest.mark.parametrize("token_type", ["byte", "utf8"])
@pytest.mark.parametrize("named", [False, True])
def test_a_grammar_from_pynini(write, token_type, named):
    with pynini.default_token_type(token_type):
        anything = pynini.union(*"abcdefghijklmnopqrstuvwxyzé+=").closure()
        words = (
            pynini.accep("un=").ques
            + pynini.union("bat", "sauté")
            + pynini.accep("+ing", weight=1.5).ques
        )
        doubling = pynini.cdrewrite(pynini.cross("", "t"), "bat", "+", anything)
        clean = pynini.cdrewrite(pynini.cross(pynini.union("+", "="), ""), "", "", anything)
        grammar = (words @ doubling @ clean).optimize()
    symbols = None
    if named:
        symbols = pynini.SymbolTable()
        symbols.add_symbol("<epsilon>", 0)
        for label in range(33, 256):
            is_byte = token_type == "byte" and label > 127
            symbols.add_symbol(f"<0x{label:02x}>" if is_byte else chr(label), label)
    assert_reads_the_toy_grammar(write(grammar.print(isymbols=symbols, osymbols=symbols)))


@pytest.mark.skipif(not shutil.which("foma"), reason="needs foma")
def test_grammars_from_foma(write, tmp_path):
    def compiled(script):
        subprocess.run(["foma", "-q", "-f", write(script, "script")], cwd=tmp_path, check=True)
        return tmp_path / "grammar.att"

    assert_reads_the_toy_grammar(compiled((DATA / "grammar.foma").read_text("utf-8")))
    flagged = 'regex "@P.N.PL@" {cat} "+":0 s "@R.N.PL@";\n%s\nwrite att grammar.att\n'
    with pytest.raises(MorphPieceError, match="eliminate flags"):
        Analyzer.from_att(compiled(flagged % ""), language="eng")
    analyzer = Analyzer.from_att(compiled(flagged % "eliminate flags"), language="eng")
    assert analyzer.analyze("cats").morphemes == ("cat", "#s")


def run(*arguments, stdin=""):
    done = subprocess.run(arguments, input=stdin, capture_output=True, text=True, check=True)
    return done.stdout


@pytest.mark.skipif(not shutil.which("hfst-lookup"), reason="needs hfst")
def test_hfst_runs_our_export(analyzer, tmp_path):
    analyzer.to_att(tmp_path / "out.att")
    run("hfst-txt2fst", tmp_path / "out.att", "-o", tmp_path / "out.hfst")
    for word in ["cats", "unmarried", "hoping"]:
        best = run("hfst-lookup", "-q", tmp_path / "out.hfst", stdin=f"{word}\n").split("\t")[1]
        assert best == "".join(analyzer.analyze(word).morphemes)


@pytest.mark.skipif(not shutil.which("foma"), reason="needs foma")
def test_foma_runs_our_export(analyzer, tmp_path):
    analyzer.to_att(tmp_path / "out.att")
    run("foma", "-q", "-e", f"read att {tmp_path}/out.att", "-e", f"save stack {tmp_path}/f", "-s")
    for word in ["cats", "unmarried", "hoping"]:
        found = run("flookup", "-i", "-x", tmp_path / "f", stdin=f"{word}\n").replace(" ", "")
        assert "".join(analyzer.analyze(word).morphemes) in found.split()


LEXC = """Multichar_Symbols +N +Sg +Pl
LEXICON Root
cat Noun ;
νερ Noun ;
LEXICON Noun
+N+Sg:0 # ;
+N+Pl:s # ;
"""


@pytest.mark.parametrize("program", ["foma", "hfst-lexc"])
def test_lexc_from_the_real_compilers(write, tmp_path, program):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    lexc, att = write(LEXC, "nouns.lexc"), tmp_path / "nouns.att"
    if program == "foma":
        run("foma", "-q", "-e", f"read lexc {lexc}", "-e", f"write att {att}", "-s")
    else:
        run("hfst-lexc", "-q", lexc, "-o", tmp_path / "nouns.hfst")
        run("hfst-fst2txt", tmp_path / "nouns.hfst", "-o", att)
    analyzer = Analyzer.from_att(att, language="eng", suffix_marks=["+Pl"])
    splits = [analyzer.analyze(word).morphemes for word in ("cat", "cats", "νερs")]
    assert splits == [("cat",), ("cat", "#s"), ("νερ", "#s")] and not analyzer.analyze("νρ")
