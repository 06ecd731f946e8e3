import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.text.sentences import join_words, split_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wide shadow. No tube!", [["wide", "shadow"], ["no", "tube"]]),
        ("No tube, line; or clip.", [["no", "tube", ",", "line", ";", "or", "clip"]]),
        ("A 1.5 cm ill-defined spot (new).", [["a", "1.5", "cm", "ill-defined", "spot", "new"]]),
        ("Fluid and/or scar.", [["fluid", "and/or", "scar"]]),
        (" . ", []),
    ],
)
def test_text_becomes_lower_case_words_by_sentence(text, expected):
    assert split_words(text) == expected


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([["no", "tube", ",", "line"], ["wide"]], "No tube, line. Wide."),
        ([["xxxx", "near", "xxxx"]], "XXXX near XXXX."),
        ([[",", "wide", ";"], [","], []], "Wide."),
    ],
)
def test_words_are_written_as_prose(sentences, expected):
    assert join_words(sentences) == expected


@given(st.text(max_size=60))
def test_no_sentence_of_any_text_is_without_words(text):
    assert all(split_words(text))
