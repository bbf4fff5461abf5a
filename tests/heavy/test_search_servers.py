"""The exported dictionaries, in Debian's Lucene and PostgreSQL."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from conftest import ROOT
from morphpiece.search import Terms, stem_dictionary

JARS = [
    *Path("/usr/share/java").glob("lucene-core-8*.jar"),
    *Path("/usr/share/java").glob("lucene-analyzers-common-8*.jar"),
]
POSTGRES = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
CORPUS = [
    "Xaverblümchens Zwergpinguinen",
    "#a b,c d=>e f* C# g\\h i\tj \0 \udcff \ufeffk l\x85m n\u2028o 1,5 ﷺ " + "x" * 5000,
]
# Each line's words must get one term.
MEETING = {
    "german": [
        "Haus häusern HÄUSER Haeuser",
        "Straße STRASSEN Strassen",
        "Zwergpinguinen Zwergpinguin",
        "Xaverblümchens Xaverblümchen XAVERBLÜMCHEN",
        "Qwxzv QWXZV",
    ],
    "turkish": ["kitap KİTAPLAR Kitabı", "ışık Işıklar IŞIKLAR", "İstanbul İSTANBUL istanbul"],
    "greek": ["εκλογή εκλογές ΕΚΛΟΓΕΣ Εκλογές", "δρόμος ΔΡΟΜΟΣ δρόμους Δρόμου"],
}
APART = {"german": "Regie Regierung", "turkish": "kır kir", "greek": "νόμος δρόμος"}
CLUSTER = """
set -e
share=$("$0/pg_config" --sharedir)/tsearch_data
cp "$share"/*.stop .
mount --bind . "$share"
mount -t tmpfs none /mnt
cd /mnt
as_postgres="setpriv --reuid postgres --regid postgres --clear-groups"
$as_postgres "$0/initdb" --no-sync --locale=C.UTF-8 -D data >&2
$as_postgres "$0/pg_ctl" start -D data -o "-k /mnt -c listen_addresses=" >&2
"$0/psql" -h /mnt -U postgres -XAtq -v ON_ERROR_STOP=1
$as_postgres "$0/pg_ctl" stop -D data -m immediate >&2
"""


def need(is_there, what):
    if not is_there:
        assert "CI" not in os.environ, "CI must run this test"
        pytest.skip(f"needs {what}")


@cache
def exported(language, engine):
    return stem_dictionary(Terms(language), engine, texts=CORPUS)


def lines_for(language):
    """The cases, and then a sample of the table's words."""
    table = Terms(language)._tokenizer._model.morphology.lookup.words.texts
    sample = [word for word in table[::50] if word.isalpha() and word.islower()]
    return [*MEETING[language], APART[language], " ".join(sample)]


def check(language, lines, found):
    *meeting, apart, sample = (terms.split() for terms in found)
    for line, terms in zip(lines, meeting, strict=False):
        assert terms == terms[:1] * len(line.split()), line
    assert len(set(apart)) == 2
    assert len(sample) > 500
    assert sample == Terms(language).stems(lines[-1].split())


@pytest.mark.parametrize("language", MEETING)
def test_lucene(language, tmp_path):
    need(len(JARS) == 2 and shutil.which("javac"), "Debian's liblucene8-java and a JDK")
    lines = lines_for(language)
    (tmp_path / "stems.txt").write_text(exported(language, "solr"), "utf-8")
    (tmp_path / "lines.txt").write_text("\n".join(lines), "utf-8")
    java = ["java", "-XX:TieredStopAtLevel=1", "-cp", os.pathsep.join(map(str, JARS))]
    subprocess.run([*java, Path(__file__).with_name("Stems.java"), tmp_path], check=True)
    check(language, lines, (tmp_path / "terms.txt").read_text("utf-8").splitlines())


def test_postgresql(tmp_path):
    need(POSTGRES and os.geteuid() == 0, "root, and Debian's postgresql")
    setup = re.search(r"CREATE TEXT[^`]*", (ROOT / "docs/search.md").read_text("utf-8"))[0]
    lines = {language: lines_for(language) for language in MEETING}
    script = "".join(setup.replace("german", language) for language in lines)
    script += """SELECT to_tsvector('german_stems', 'Die Nord-Häuser')
        @@ phraseto_tsquery('german_stems', 'nord-haus');"""
    for language in lines:
        dictionary = tmp_path / f"{language}_stems.syn"
        dictionary.write_text(exported(language, "postgresql"), "utf-8")
        dictionary.chmod(0o644)
        for line in lines[language]:
            script += f"""SELECT string_agg(lexemes[1], ' ')
                FROM ts_debug('{language}_stems', '{line}');"""
    tmp_path.chmod(0o755)
    # No network, the dictionaries mounted for this server alone, and nothing left running.
    private = ["unshare", "--net", "--mount", "--ipc", "--pid", "--fork", "--kill-child"]
    done = subprocess.run(
        [*private, "sh", "-c", CLUSTER, POSTGRES.parent],
        input=script,
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "PGCLIENTENCODING": "UTF8"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    in_manual, *rest = done.stdout.splitlines()
    is_hyphenated_found, *found = rest[len(lines) - 1 :]
    assert in_manual == is_hyphenated_found == "t"
    for language, own in lines.items():
        check(language, own, found[: len(own)])
        del found[: len(own)]
