import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morphpiece.core.normalize import normal_form

MARKS = "\u0301\u0316\u0327\u0344\u0f73\u0f71\u09c7\u09be\uff9e"


@pytest.mark.parametrize("form", ["NFC", "NFKC", "NFD"])
@given(st.text("aǖか ", max_size=2), st.text(MARKS, min_size=1, max_size=6), st.text(MARKS + "e"))
def test_long_runs_of_marks_are_normalised_as_unicode_says(form, start, marks, end):
    text = start + marks * 300 + end
    assert normal_form(form, text) == unicodedata.normalize(form, text)


def test_the_marks_are_in_order_before_the_quadratic_sort_sees_them(monkeypatch):
    monkeypatch.setattr(unicodedata, "normalize", lambda _, text: text)
    assert normal_form("NFC", "a" + "\u0301\u0316" * 200) == "a" + "\u0316" * 200 + "\u0301" * 200
