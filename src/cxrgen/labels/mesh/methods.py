"""MeSH terms, by the method that the settings name."""

from pathlib import Path

import pandas as pd

from cxrgen.labels.mesh.mti_files import import_mti_files
from cxrgen.labels.mesh.mti_tagging import tag_with_mti
from cxrgen.labels.mesh.tagger import MeshTagger
from cxrgen.labels.mesh.xml_terms import read_xml_terms
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import MeshSettings


def tag_studies(
    studies: pd.DataFrame, settings: MeshSettings, reader: str, mti_cache: Path
) -> pd.DataFrame:
    """`reader` names the kind of collection, which decides whether it may be sent to MTI."""
    if settings.method == "mti":
        terms = tag_with_mti(studies, settings, reader, mti_cache)
    elif settings.method == "xml":
        terms = read_xml_terms(studies, settings.xml_terms)
    elif settings.mti_files is not None:
        terms = import_mti_files(settings.mti_files, studies["study_id"].tolist())
    else:
        tagger = MeshTagger(settings.lexicon, settings.count_denied, settings.rules)
        terms = [tagger.tag(text) for text in join_sections(studies, settings.sections)]
    return pd.DataFrame({"study_id": studies["study_id"], "mesh": terms})
