import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from cxrgen.errors import CxrgenError
from cxrgen.metrics.java import java_available
from cxrgen.metrics.language.coco_tokens import approximate_coco_lines, coco_lines
from cxrgen.text.tokens import r2gen_tokens

TEXTS = [
    "A 1.5cm nodule (left apex) [new], seen on X-ray; PA/lateral: 50% larger!",
    "",
    "Dr. Smith's tube doesn't move, and cannot be seen at 10:30 p.m. today.",
    'Since ___ the "hazy" T12-L1 <unk> is gone.Heart -- normal...',
    "Café au lait",
    "",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No effusion.Heart:\n normal", "no effusion . heart normal"),
        ("X-ray (PA/lateral), ___ today?", "xray palateral today"),
        ("1. A 1.5cm nodule at T4.", "1 . a 1.5cm nodule at t4 ."),
        (" ,; ", ""),
    ],
)
def test_r2gen_tokens_keep_only_words_and_full_stops(text, expected):
    assert r2gen_tokens(text) == expected.split()


@given(st.text() | st.text("aB1. ,-_\n"))
def test_r2gen_tokens_are_unchanged_by_a_second_pass(text):
    tokens = r2gen_tokens(text)
    assert r2gen_tokens(" ".join(tokens)) == tokens


@pytest.mark.usefixtures("java")
def test_coco_tokens_equal_pycocoevalcaps():
    texts = [*TEXTS, "A 1 1/2 cm mass &gt; before ||| 中文", "View A.", "The end"]
    expected = PTBTokenizer().tokenize({row: [{"caption": t}] for row, t in enumerate(texts)})
    assert coco_lines(texts) == [line for (line,) in expected.values()]


@pytest.mark.usefixtures("java")
def test_no_line_break_moves_a_report_to_another_row():
    breaks = ["\n", "\r", "\r\n", "\v", "\f", "\x1c", "\x85", "\u2028", "\u2029"]
    texts = [f"row{row}{mark}end{mark}" for row, mark in enumerate(breaks)]
    assert coco_lines(texts) == [f"row{row} end" for row in range(len(breaks))]


@pytest.mark.usefixtures("java")
def test_the_approximation_matches_the_jar_on_what_reports_hold():
    assert approximate_coco_lines(TEXTS) == coco_lines(TEXTS)


@pytest.mark.usefixtures("java")
def test_the_approximation_matches_the_jar_on_real_reports(real_data):
    splits = json.loads((real_data / "iu-xray/r2gen-annotation.json").read_text())
    texts = [study["report"] for split in splits.values() for study in split]
    assert np.mean(np.array(approximate_coco_lines(texts)) == coco_lines(texts)) > 0.995


def test_text_reaches_the_jar_by_pipe(fake_java):
    fake_java("cat")
    assert coco_lines(["left , base .", ""]) == ["left base", ""]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("cat; echo 'out of memory' >&2; exit 3", r"status 3 \(out of memory\)"),
        ("echo 'a warning'; cat", "3 lines for 2 reports"),
    ],
)
def test_a_failing_tokeniser_is_an_error(fake_java, script, message):
    fake_java(script)
    with pytest.raises(CxrgenError, match=message):
        coco_lines(["one", "two"])


def test_a_hanging_tokeniser_is_an_error(fake_java):
    fake_java("exec sleep 600")
    with pytest.raises(CxrgenError, match="no answer"):
        coco_lines(["one"], timeout=0.1)


@pytest.mark.parametrize(("status", "available"), [(0, True), (1, False)])
def test_java_counts_only_if_it_starts(fake_java, status, available):
    fake_java(f"exit {status}")
    assert java_available() is available
