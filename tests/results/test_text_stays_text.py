"""Whatever a report holds, each format's own reader shows it and does not act on it."""

import csv
import string
import unicodedata

import pytest
from documents import typeset
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cxrgen.results.markup import ROWS_A_PAGE, to_markdown
from cxrgen.results.table import Heading, Table
from cxrgen.results.table_files import write_result_table

HEADING = Heading({"cohort": "own", "data": "real"})
HOSTILE = [
    r"\input{paper} \end{tabular} \\ \undefined",
    "50% & #1 {a} } $x^2$ ~ ^^5c",
    "[1cm] *",
    "* <b>|</b> a--b---c ?` !`",
    'a 2" nodule',
    "![film](film.png) `code` **bold** &amp;",
]


def hostile_table(texts, rows=0):
    cells = [{"text": text, "end": "end"} for text in [*texts, *["filler"] * rows]]
    return Table("Title", cells, [f"Note {text}" for text in texts])


def squeezed(text):
    """Without what typesetting changes: spaces, curled quotes, and underscores drawn as rules."""
    plain = {0x2018: "`", 0x2019: "'", 0x2C6: "^", 0x2DC: "~", ord("_"): None}
    return unicodedata.normalize("NFC", "".join(text.translate(plain).split()))


def typeset_table(folder, table):
    write_result_table(table, HEADING, [folder / "table.tex"])
    return squeezed(typeset(folder, "table"))


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)", '=HYPERLINK("x","y")'])
def test_csv_defuses_a_formula_and_leaves_a_negative_score(tmp_path, formula):
    rows = [{"text": formula, "score": -0.5}, {"text": 'a, "b"\nc', "score": 0.5}]
    write_result_table(Table("T", rows), HEADING, [tmp_path / "table.csv"])
    with (tmp_path / "table.csv").open(newline="") as file:
        read = [row[:2] for row in csv.reader(file)]
    assert read[1:] == [[f"'{formula}", "-0.5"], ['a, "b"\nc', "0.5"]]


@given(st.text(string.printable + "é≥\u2028") | st.sampled_from(HOSTILE))
@example("a|b <i>\nc")
@example("\\|")
def test_markdown_shows_any_text_in_one_cell_and_in_one_note(text):
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable(["table", "strikethrough"])
    tokens = parser.parse(to_markdown(hostile_table([text]), HEADING))
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    shown = ["".join(child.content for child in children) for children in inline]
    plain = " ".join(text.split())
    assert shown[2:] == ["text", "end", plain, "end", f"Note {plain}".strip()]


@pytest.mark.parametrize("rows", [0, ROWS_A_PAGE + 30], ids=["floating", "across pages"])
def test_latex_prints_hostile_text_in_cells_and_notes(tmp_path, rows):
    printed = typeset_table(tmp_path, hostile_table(HOSTILE, rows))
    assert [text for text in HOSTILE if squeezed(f"{text} end") not in printed] == []
    assert [text for text in HOSTILE if squeezed(f"Note {text}") not in printed] == []
    assert printed.count("fillerend") == rows


@settings(max_examples=5)
@given(st.lists(st.text(string.printable, max_size=30), min_size=10, max_size=15))
@example([*string.punctuation[:16]])
@example([*string.punctuation[16:]])
def test_latex_prints_any_ascii_text(tmp_path_factory, texts):
    printed = typeset_table(tmp_path_factory.mktemp("latex"), hostile_table(texts))
    assert squeezed("".join(f"{text} end" for text in texts)) in printed


def test_latex_prints_the_code_of_a_character_that_it_has_no_glyph_for(tmp_path):
    printed = typeset_table(tmp_path, hostile_table(["肺 \x00", "≥ 3 ± 1"]))
    assert "[U+80BA][U+0000]end≥3±1end" in printed


def test_latex_compiles_with_any_character_of_the_first_blocks(tmp_path):
    blocks = [*range(0x400), *range(0x2000, 0x2300)]
    texts = ["".join(map(chr, blocks[start : start + 16])) for start in range(0, len(blocks), 16)]
    assert "[U+00FE]" in typeset_table(tmp_path, hostile_table(texts))
