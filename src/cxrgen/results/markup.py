"""A table as Markdown and as LaTeX. Whatever its cells hold stays text."""

import re
from collections.abc import Iterable

from cxrgen.results.table import Heading, Table

# Past this, a LaTeX table must break across pages, and so cannot be scaled to fit.
ROWS_A_PAGE = 40

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>|&~$]")
_LATEX_TEXT = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # In braces: after a line break, [ and * are options, and the others start ligatures.
        **{sign: f"{{{sign}}}" for sign in "[]*-`'"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r'\texttt{"}',  # The default text font has only curled ones.
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
)
# A character that LaTeX's default fonts lack stops pdflatex. They have ASCII, the signs above,
# most of Latin-1's letters and units, dashes and curled quotes.
_NO_GLYPH = re.compile(r"[^ -~±≤≥°µ²³À-ÏÑ-Ýß-ïñ-ýÿ\u2013\u2014\u2018\u2019\u201c\u201d]")


def to_markdown(table: Table, heading: Heading) -> str:
    header, *rows = ([*map(_markdown, cells)] for cells in (table.columns, *table.cells))
    lines = [header, ["---"] * len(header), *rows]
    paragraphs = [
        f"# {table.title}",
        *(f"**{caution}**" for caution in heading.cautions),
        _markdown(heading.line),
        "\n".join(f"| {' | '.join(cells)} |" for cells in lines),
        *(f"**{_markdown(warning)}**" for warning in table.warnings),
        *map(_markdown, _notes(table, heading)),
    ]
    return "\n\n".join(paragraphs) + "\n"


def to_latex(table: Table, heading: Heading) -> str:
    """A fragment for \\input."""
    caption = _latex(" ".join([f"{table.title}.", *heading.cautions, f"{heading.line}."]))
    layout = "l" * len(table.columns)
    head = [r"\toprule", _latex_row(table.columns), r"\midrule"]
    body = [*map(_latex_row, table.cells), r"\bottomrule"]
    notes = [
        r"{\footnotesize\raggedright",
        *(rf"\par\noindent {_latex(note)}" for note in (*table.warnings, *_notes(table, heading))),
        r"\par}",
    ]
    if len(table.rows) > ROWS_A_PAGE:
        lines = [
            r"{\tiny\setlength{\tabcolsep}{2pt}",
            rf"\begin{{longtable}}{{{layout}}}",
            rf"\caption{{{caption}}} \\",
            *(*head, r"\endfirsthead", *head, r"\endhead", *body),
            r"\end{longtable}}",
            *notes,
        ]
    else:
        lines = [
            r"\begin{table}[htbp]",
            rf"\caption{{{caption}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{layout}}}", *head, *body, r"\end{tabular}}"),
            *notes,
            r"\end{table}",
        ]
    return "\n".join(["% Needs the packages booktabs, graphicx and longtable.", *lines]) + "\n"


def _notes(table: Table, heading: Heading) -> list[str]:
    return [*table.notes, *table.sources, heading.departure_note]


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    printable = _NO_GLYPH.sub(lambda sign: f"[U+{ord(sign[0]):04X}]", " ".join(text.split()))
    return printable.translate(_LATEX_TEXT)


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"
