import pandas as pd
import pyarrow.parquet as pq
import pytest

from cxrgen.artifacts.parquet import Artifact
from cxrgen.cohorts.schemas import SAMPLES, SELECTED
from cxrgen.cohorts.selection import select_studies
from cxrgen.cohorts.settings import SelectionSettings
from cxrgen.cohorts.task import Task
from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.sections import join_sections
from cxrgen.runtime.store.inputs import input_digest

STUDIES = pd.DataFrame(
    [
        ("both", "Heart large. No kite", "Large heart.", "Cough"),
        ("findings", "Lungs clear. No kite.", "", ""),
        ("impression", "", "No kite. No box.", "Fever"),
    ],
    columns=["study_id", "findings", "impression", "indication"],
).assign(patient_id="p")


def select(studies=STUDIES, sections=("findings",), min_sentences=2, **task):
    ids = studies[["study_id"]]
    return select_studies(
        studies,
        ids.assign(image_id=ids["study_id"], path="a.png", view="frontal"),
        ids.assign(**dict.fromkeys(OBSERVATIONS, 0)),
        ids.assign(mesh=[[]] * len(ids)),
        SelectionSettings(views="any", min_sentences=min_sentences, require_labels=False),
        task=Task(**task),
        label_sections=sections,
    )


def texts(selection, column="findings"):
    return dict(selection.selected[["study_id", column]].to_numpy())


def test_both_is_the_findings_and_then_the_impression_of_studies_with_each():
    selection = select(target="both")
    assert texts(selection) == {"both": "Heart large. No kite. Large heart."}
    assert set(selection.excluded["step"]) == {"findings and impression sections"}


def test_impression_needs_the_section_that_was_labelled():
    selection = select(target="impression")
    assert texts(selection) == {"both": "Large heart."}
    assert dict(selection.excluded.to_numpy()) == {
        "findings": "impression section",
        "impression": "findings to label",
    }
    labelled = select(sections=["findings", "impression"], target="impression")
    assert list(texts(labelled)) == ["both", "impression"]


def test_short_impression_is_kept_if_its_whole_report_is_long_enough():
    selection = select(sections=["impression"], min_sentences=3, target="impression")
    assert list(texts(selection)) == ["both"]


def test_collection_of_impressions_is_labelled_from_them_and_asks_for_that_target():
    studies = STUDIES[2:].reset_index(drop=True)
    assert join_sections(studies, ["findings"]) == ["No kite. No box."]
    assert join_sections(STUDIES, ["findings"])[2] == ""
    assert list(texts(select(studies, target="impression"))) == ["impression"]
    with pytest.raises(CxrgenError, match=r"No report has the findings.*cohorts\.NAME\.target"):
        select(studies)


@pytest.mark.parametrize(("context", "first"), [([], ""), (["indication"], "Cough")])
def test_indication_is_withheld_unless_the_context_has_it(tmp_path, context, first):
    SELECTED.write(select(context=context).selected, tmp_path / "selected.parquet")
    assert SELECTED.read(tmp_path / "selected.parquet")["indication"].tolist() == [first, ""]


@pytest.mark.parametrize("artifact", [SELECTED, SAMPLES], ids=["selected", "samples"])
def test_earlier_file_gains_an_empty_indication_and_keeps_its_key_in_the_store(tmp_path, artifact):
    later = ("indication", "frontal_correction", "lateral_correction", "source")
    columns = {name: kind for name, kind in artifact.columns.items() if name not in later}
    earlier = Artifact(
        artifact.kind, columns, artifact.migrations[: -3 if artifact is SAMPLES else -2], ["fold"]
    )
    old, new, told = (tmp_path / f"{name}.parquet" for name in ("old", "new", "told"))
    earlier.write(select().selected.assign(split="test"), old)
    assert "indication" not in pq.read_schema(old).names

    migrated = artifact.read(old)
    assert migrated["indication"].tolist() == ["", ""]
    artifact.write(migrated, new)
    artifact.write(migrated.assign(indication=["Cough", ""]), told)
    assert input_digest(old) == input_digest(new) != input_digest(told)
