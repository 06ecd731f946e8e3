"""A table as Markdown and as LaTeX. Whatever its cells hold stays text."""

import re
import textwrap
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from cxrgen.results.table import (
    BEST,
    LEAD,
    SIGNS,
    Cell,
    Estimate,
    Heading,
    Printed,
    PrintedRow,
    Spread,
    Table,
    p_columns,
    parts,
)
from cxrgen.text.markdown import markdown_table

# Past this, a LaTeX table must break across pages, and so cannot be scaled to fit.
ROWS_A_PAGE = 40
_HEAD_ROWS = 2  # The room that a panel's head takes.
# In characters: about what a line of LaTeX's article holds in small type.
_LINE, _COLUMN_GAP = 112, 2
# In characters of small type: a line of a column in a two-column paper, and of a column's heading.
_PAPER_COLUMN, _HEADING_LINE = 62, 9
_SAME_NUMBER = r"\addtocounter{table}{-1}"  # Before a further part of the same table.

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
        "▲": r"$\bigtriangleup$",
        "▼": r"$\bigtriangledown$",
    }
)
# A character that LaTeX's default fonts lack stops pdflatex. They have ASCII, the signs above,
# most of Latin-1's letters and units, dashes and curled quotes.
_NO_GLYPH = re.compile(r"[^ -~±≤≥▲▼°µ²³À-ÏÑ-Ýß-ïñ-ýÿ\u2013\u2014\u2018\u2019\u201c\u201d]")


class _Tabular(NamedTuple):
    layout: str
    head: list[str]
    body: list[str]


def to_markdown(table: Table, heading: Heading) -> str:
    header, *rows = ([*map(_markdown, cells)] for cells in (table.columns, *table.cells))
    paragraphs = [
        f"# {heading.title(table.title, table.in_paper)}",
        *(f"**{caution}**" for caution in heading.cautions),
        _markdown(heading.line),
        *map(_markdown, table.summary),
        markdown_table(header, rows),
        *(f"**{_markdown(warning)}**" for warning in table.warnings),
        *map(_markdown, _notes(table, heading)),
    ]
    return "\n\n".join(paragraphs) + "\n"


def to_latex(table: Table, heading: Heading) -> str:
    """A fragment for \\input. A wide table is cut into panels, each with the rows' names."""
    title = heading.title(table.title, table.in_paper)
    if table.printed and table.printed.headings:
        return _for_a_paper(table.printed, title, heading)
    caption = _latex(" ".join([f"{title}.", *heading.cautions, f"{heading.line}."]))
    below = (*table.warnings, *table.legend, *_notes(table, heading))
    notes = [
        r"{\scriptsize\raggedright",
        *(rf"\par\noindent {_latex(note)}" for note in below),
        r"\par}",
    ]
    panels = [_tabular(table, columns) for columns in _panels(table)]
    if len(table.rows) > ROWS_A_PAGE:
        lines = [*_long_tables(panels, caption), *notes]
    else:
        count = max(1, ROWS_A_PAGE // (len(table.rows) + _HEAD_ROWS))
        lines = []
        for first in range(0, len(panels), count):
            continued = [_SAME_NUMBER, rf"\caption[]{{{_latex(title)}, continued.}}"]
            lines += [
                r"\begin{table}[htbp]",
                *(continued if first else [rf"\caption{{{caption}}}"]),
                *[r"\scriptsize\setlength{\tabcolsep}{3pt}"] * (len(panels) > 1),
                *(line for panel in panels[first : first + count] for line in _fitted(panel)),
                *notes * (first + count >= len(panels)),
                r"\end{table}",
            ]
    return "\n".join(["% Needs the packages booktabs, graphicx and longtable.", *lines]) + "\n"


def _for_a_paper(printed: Printed, title: str, heading: Heading) -> str:
    """One table, which spans both columns of a page if it is too wide for one."""
    rows = [row for block in printed.blocks for row in block]
    stacked = [
        textwrap.wrap(text, _HEADING_LINE, break_long_words=False) for text in printed.headings
    ]
    width = max(len(row.name) for row in rows) + sum(
        _COLUMN_GAP + max(*map(len, lines), *(len(r.values[n] + r.spreads[n]) for r in rows))
        for n, lines in enumerate(stacked)
    )
    head = [r"\shortstack{" + r"\\".join(map(_latex, lines)) + "}" for lines in stacked]
    body = [line for block in printed.blocks for line in (r"\midrule", *map(_printed_row, block))]
    tabular = _Tabular(
        "l" + "c" * len(head), [r"\toprule", _latex_row(["system", *head])], [*body, r"\bottomrule"]
    )
    opening = (printed.caption or title).strip()
    opening += "" if opening.endswith((".", "?", "!")) else "."
    kind = "table" if width <= _PAPER_COLUMN else "table*"
    lines = [
        "% Needs the packages booktabs and graphicx.",
        rf"\begin{{{kind}}}[t]",
        rf"\caption{{{_latex(' '.join([opening, *heading.cautions, *printed.notes]))}}}",
        rf"\label{{{printed.label}}}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        *_fitted(tabular),
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _printed_row(row: PrintedRow) -> str:
    cells = []
    for place, (value, spread) in enumerate(zip(row.values, row.spreads, strict=True)):
        number = _latex(value).replace("{-}", "$-$")
        number = rf"\textbf{{{number}}}" if place in row.bold else number
        cells.append(rf"{number}\,{{\scriptsize {_latex(spread)}}}" if spread else number)
    return _latex_row([_latex(row.name), *cells])


def _fitted(panel: _Tabular) -> list[str]:
    return [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *(rf"\begin{{tabular}}{{{panel.layout}}}", *panel.head, *panel.body),
        r"\end{tabular}}\par\medskip",
    ]


def _long_tables(panels: Sequence[_Tabular], caption: str) -> list[str]:
    lines = [r"{\tiny\setlength{\tabcolsep}{2pt}"]
    for index, (layout, head, body) in enumerate(panels):
        begin = rf"\begin{{longtable}}{{{layout}}}"
        lines += [_SAME_NUMBER, begin] if index else [begin, rf"\caption{{{caption}}} \\"]
        lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
    return [*lines, "}"]


def _panels(table: Table) -> list[list[str]]:
    """Split the columns into panels that each fit a line."""
    widths = {
        name: _COLUMN_GAP + max(map(len, (name, *cells)))
        for name, *cells in zip(table.columns, *table.cells, strict=True)
    }
    names = table.naming_columns
    panels = [list(names)]
    for column in (name for name in table.columns if name not in names):
        # A p-value stays beside its difference.
        together = [name for name in (column, *p_columns(column)) if name in widths]
        if column not in panels[-1]:
            if panels[-1] != names and sum(map(widths.__getitem__, panels[-1] + together)) > _LINE:
                panels.append(list(names))
            panels[-1] += together
    return panels


def _tabular(table: Table, columns: Sequence[str]) -> _Tabular:
    highlighted = table.highlighted
    body = [
        _latex_row(_latex_cell(row.get(name), highlighted.get((i, name), ())) for name in columns)
        for i, row in enumerate(table.rows)
    ]
    head = [r"\toprule", _latex_row(map(_latex, columns)), r"\midrule"]
    return _Tabular("l" * len(columns), head, [*body, r"\bottomrule"])


def _notes(table: Table, heading: Heading) -> list[str]:
    return [*table.notes, *table.sources, *heading.departure_notes]


def _markdown(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    printable = _NO_GLYPH.sub(lambda sign: f"[U+{ord(sign[0]):04X}]", " ".join(text.split()))
    return printable.translate(_LATEX_TEXT)


def _latex_cell(cell: Cell, kinds: Collection[str]) -> str:
    value, interval = map(_latex, parts(cell))
    if isinstance(cell, Estimate | Spread | float):
        value, interval = (text.replace("{-}", "$-$") for text in (value, interval))
    value = rf"\textbf{{{value}}}" if {BEST, LEAD}.intersection(kinds) else value
    value += "".join(_latex(SIGNS.get(kind, "")) for kind in kinds)
    return " ".join(filter(None, [value, interval]))


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
