"""People store terms in indexes, so a pin here must never change. `python THIS` adds new names."""

import hashlib
import json
import pickle
from pathlib import Path

import pytest

from morphpiece import languages
from morphpiece.search import Terms

FIXTURES = Path(__file__).parents[1] / "fixtures"
PINS = json.loads((FIXTURES / "terms.json").read_bytes())
TEXTS = {
    name: pin["text"] for name, pin in json.loads((FIXTURES / "bundled.json").read_bytes()).items()
}
SIGNS = (
    "l'été O’Neil's EU:ssa 10km 3.14 C++ a@b.org 東京都 ภาษา "
    "½ ﬁx\xad 😀 \U0001e030 كِتَاب ΕΚΛΟΓΕΣ İ 각"
)


def pin_of(name):
    terms = Terms(name if "-" in name else f"{name}-v1")
    # Listed words run together, which reaches the analyzer and the guesses as well.
    words = terms._tokenizer._model.morphology.lookup.words.texts[::499]
    pairs = zip(words, reversed(words), strict=True)
    text = " ".join([SIGNS, *(f"{a} {a}{b[-3:]} {a}{b} {a}'{b}" for a, b in pairs)])
    found = json.dumps([terms.spans(text), terms.stems(text.split(" "))])
    return {
        "fingerprint": terms.fingerprint[:16],
        "terms": " ".join(terms(TEXTS[name])),
        "many": hashlib.sha256(found.encode()).hexdigest()[:16],
    }


@pytest.mark.parametrize("name", languages())
def test_terms_are_frozen(name):
    assert pin_of(name) == PINS[name]


def test_a_stored_stemmer_and_a_pickle_keep_their_terms():
    own, english = pickle.loads((FIXTURES / "terms-v1.pickle").read_bytes())
    for terms in (own, Terms(FIXTURES / "bpe-v2.morphpiece")):
        assert terms.stems(["Cats", "walking", "went"]) == ["cat", "walk", "go"]
    assert english.fingerprint == Terms("english").fingerprint


if __name__ == "__main__":
    pins = {name: PINS.get(name) or pin_of(name) for name in languages()}
    written = json.dumps(pins, ensure_ascii=False, indent=1)
    (FIXTURES / "terms.json").write_bytes(f"{written}\n".encode())
