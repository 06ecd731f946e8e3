"""MeSH terms, by the method that the settings name."""

from pathlib import Path

import pandas as pd

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.mti_files import import_mti_files
from cxrgen.labels.mesh.mti_tagging import tag_with_mti
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import MeshSettings

_NOT_A_TERM = {"", "No Indexing"}


def tag_studies(
    studies: pd.DataFrame, settings: MeshSettings, reader: str, mti_cache: Path
) -> pd.DataFrame:
    """`reader` names the kind of collection, which decides whether it may be sent to MTI."""
    if settings.method == "mti":
        terms = tag_with_mti(studies, settings, reader, mti_cache)
    elif settings.method == "xml":
        terms = _xml_terms(studies, settings.xml_terms)
    elif settings.mti_files is not None:
        terms = import_mti_files(settings.mti_files, studies["study_id"].tolist())
    else:
        tagger = MeshTagger(settings.lexicon, settings.count_denied, settings.rules)
        terms = [tagger.tag(text) for text in join_sections(studies, settings.sections)]
    return pd.DataFrame({"study_id": studies["study_id"], "mesh": terms})


def _xml_terms(studies: pd.DataFrame, kind: str) -> list[list[str]]:
    """The terms that IU's XML files carry."""

    def term(code: str) -> str:
        # A major term has qualifiers after slashes, and an automatic one comes in either case.
        return (code.partition("/")[0] if kind == "major" else code.lower()).strip()

    terms = [sorted(set(map(term, codes)) - _NOT_A_TERM) for codes in studies[f"mesh_{kind}"]]
    if not any(terms):
        raise CxrgenError(
            f"No report of this source has MeSH/{kind} terms. Change mesh.xml_terms, or choose "
            "another mesh.method."
        )
    return terms
