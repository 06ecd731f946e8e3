import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.text.markup import clean_text, is_placeholder

CLEAN = "No effusion.\nNodule <5 mm & fibrosis."


@pytest.mark.parametrize(
    "exported",
    [
        *(
            CLEAN.replace("\n", mark)
            for mark in [r"\n", r"\r\n", r"\\n", "\r\n", "_x000D_\n", "_x000D_", "\\.br\\"]
        ),
        *(CLEAN.replace("\n", tag) for tag in ["<br>", "<BR />", "&lt;br&gt;", "&#10;"]),
        html.escape(CLEAN),
        html.escape(html.escape(CLEAN)),
        f'<p style="margin: 0"><b>{html.escape(CLEAN)}</b></p>',
        f"<html><style>p {{color: red}}</style><!-- export -->{CLEAN}</html>",
        CLEAN.replace("ff", "\ufb00").replace("fi", "\ufb01"),
        CLEAN.replace(" ", "&nbsp;"),
        CLEAN.replace("<", r"\u003c"),
        "\ufeff" + CLEAN.replace("effusion", "effu\u00adsion"),
    ],
)
def test_exported_text_gives_its_clean_twin(exported):
    assert clean_text(exported) == CLEAN


@pytest.mark.parametrize(
    "text",
    [CLEAN, " <unk> is <pad> ", "<a few mm, or >1 cm", "2 cm², 5 µm", "PA&notes", "corazón", ""],
)
def test_clean_text_is_unchanged(text):
    assert clean_text(text) == text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("abnrt <&;.5\n").map(str.strip).filter(lambda text: "&" not in text))
def test_escaping_for_a_web_page_is_undone(text):
    assert clean_text(html.escape(text).replace("\n", "<br/>")) == text


@pytest.mark.parametrize(
    "text", ["", " ", "nan", "NaN", "NULL", "None", "#N/A", "n/a", "<NA>", "#NAME?", "-", r"\N"]
)
def test_placeholders(text):
    assert is_placeholder(text)
    assert is_placeholder(f"<p>{text}</p>")


@pytest.mark.parametrize("text", ["Normal.", "NAD", "0", "nan1", "None seen.", "Nil acute."])
def test_short_reports_and_ids_are_not_placeholders(text):
    assert not is_placeholder(text)
