import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.text.sentences import split_sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" . . ", []),
        ("Clear apices. Sharp angles", ["Clear apices.", "Sharp angles"]),
        ("A wrapped\n  line.", ["A wrapped line."]),
        ("A 1.5 cm nodule.", ["A 1.5 cm nodule."]),
        ("Dr. ___ saw it at 3 p.m. today.", ["Dr. ___ saw it at 3 p.m. today."]),
        ("Scar vs. nodule.", ["Scar vs. nodule."]),
        ("No pulm. edema.", ["No pulm. edema."]),
        ("1. Edema. 2. Scar.", ["Edema.", "Scar."]),
        ("Clear apices.Sharp angles.", ["Clear apices.", "Sharp angles."]),
        ("Nodule? Scar.", ["Nodule?", "Scar."]),
        ("Opacity, ? pneumonia.", ["Opacity, ? pneumonia."]),
    ],
)
def test_text_is_split_where_sentences_end(text, expected):
    assert split_sentences(text) == expected


@given(st.text("abAB .?\n1"))
def test_no_letter_is_lost_or_moved(text):
    kept = "".join(split_sentences(text))
    assert list(filter(str.isalpha, kept)) == list(filter(str.isalpha, text))
