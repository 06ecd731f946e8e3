"""Reading back what was typeset or drawn. A test that lacks one of these programs is skipped."""

import base64
import gzip
import html
import os
import re
import shutil
import subprocess

import pytest


def program(*names):
    """The path of the first of `names` that is on PATH."""
    for path in filter(None, map(shutil.which, names)):
        return path
    pytest.skip(f"{names[0]} is not installed")


def pdf_text(path):
    """In the order in which it was written, with single spaces between words."""
    command = [program("pdftotext"), "-raw", "-enc", "UTF-8", path, "-"]
    return " ".join(subprocess.check_output(command, encoding="utf-8").split())


def all_text(path):
    """A file's text, and that of every file that is embedded in it as a data address."""
    text = path.read_text()
    embedded = map(base64.b64decode, re.findall(r";base64,([\w+/=]+)", text))
    embedded = [gzip.decompress(file) if file[:2] == b"\x1f\x8b" else file for file in embedded]
    return "\n".join([text, html.unescape(text), *(file.decode("latin-1") for file in embedded)])


def typeset(folder, *fragments, layout="onecolumn"):
    """The text of a document that has only the packages that the fragments ask for."""
    (folder / "paper.tex").write_text(
        rf"\documentclass[{layout}]{{article}}"
        + r"\usepackage{booktabs,graphicx,longtable}\begin{document}"
        + "".join(rf"\input{{{name}}}\clearpage" for name in fragments)
        + r"\end{document}"
    )
    options = ["-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode"]
    result = subprocess.run(
        [program("pdflatex"), *options, "paper.tex"],
        cwd=folder,
        env={**os.environ, "TEXMFVAR": str(folder / "fonts")},
        capture_output=True,
        errors="replace",
    )
    assert result.returncode == 0, result.stdout[-2000:]
    return pdf_text(folder / "paper.pdf")
