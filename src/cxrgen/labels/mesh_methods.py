"""MeSH terms, by the method that the settings name."""

import pandas as pd

from cxrgen.labels.mesh import MeshTagger
from cxrgen.labels.sections import join_sections
from cxrgen.labels.settings import MeshSettings


def tag_studies(studies: pd.DataFrame, settings: MeshSettings) -> pd.DataFrame:
    tagger = MeshTagger(settings.lexicon, settings.count_denied, settings.rules)
    terms = [tagger.tag(text) for text in join_sections(studies, settings.sections)]
    return pd.DataFrame({"study_id": studies["study_id"], "mesh": terms})
