"""The terms that IU's XML files carry."""

from collections.abc import Iterable
from typing import Literal

import pandas as pd

from cxrgen.errors import CxrgenError

_NOT_A_TERM = {"", "No Indexing"}


def read_xml_terms(studies: pd.DataFrame, kind: Literal["major", "automatic"]) -> list[list[str]]:
    clean = _major if kind == "major" else _automatic
    terms = [sorted(clean(codes) - _NOT_A_TERM) for codes in studies[f"mesh_{kind}"]]
    if not any(terms):
        raise CxrgenError(
            f"No report of this source has MeSH/{kind} terms. Change mesh.xml_terms, or choose "
            "another mesh.method."
        )
    return terms


def _major(codes: Iterable[str]) -> set[str]:
    """Qualifiers, such as side and severity, follow the heading after slashes."""
    return {code.partition("/")[0].strip() for code in codes}


def _automatic(codes: Iterable[str]) -> set[str]:
    """The same term occurs in either letter case."""
    return {code.strip().lower() for code in codes}
