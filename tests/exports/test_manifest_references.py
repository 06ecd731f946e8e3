"""A manifest as the references of `score`."""

import pandas as pd
import pytest

from cxrgen.exports.references import pair
from cxrgen.exports.rows import ExportSettings
from cxrgen.sources.manifest import parse_manifest

REPORTS = [
    "Patient: Jane Quill\nFINDINGS: The heart is large.\nIMPRESSION: Cardiomegaly.\nOmar Reed, MD",
    "The lungs are clear.",
]


@pytest.fixture
def references(tmp_path):
    def read(column=None, **columns):
        table = pd.DataFrame({"study": ["a1", "a2"], "report": REPORTS, **columns})
        table.to_csv(tmp_path / "films.csv", index=False)
        (tmp_path / "mine.json").write_text('{"a1": "No edema.", "a2": "No effusion."}')
        pairing = pair([tmp_path / "mine.json"], tmp_path / "films.csv", ExportSettings(), column)
        return list(pairing.studies["reference"])

    return read


def test_references_are_the_findings_that_a_run_reads(references, tmp_path):
    scored = references(patient=["p", "q"], image=["x.png", "y.png"])
    run = parse_manifest(tmp_path / "films.csv").collection.studies["findings"]
    assert scored == list(run) == ["The heart is large.", REPORTS[1]]


def test_named_column_and_any_other_table_are_scored_whole(references):
    assert references("report", patient=["p", "q"], image=["x.png", "y.png"]) == REPORTS
    assert references() == REPORTS
