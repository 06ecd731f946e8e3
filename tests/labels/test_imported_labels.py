import gzip
import tarfile

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.labels.observation_methods import label_studies
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.outside.imported_labels import studies_with_a_row
from cxrgen.labels.settings import ObservationSettings
from cxrgen.labels.study_ids import StudyIds
from cxrgen.sources.iu import read_xml_reports

STUDIES = pd.DataFrame(
    {
        "study_id": ["CXR1", "CXR2", "CXR3", "CXR4"],
        "findings": ["Wet lungs", "A dry\nchest.", "", "Maybe wet."],
        "impression": ["Edema.", "Normal.", "", "Unsure."],
    }
)
CHEXBERT_ORDER = [*OBSERVATIONS[1:3], *OBSERVATIONS[4:2:-1], *OBSERVATIONS[5:], OBSERVATIONS[0]]


def label_csv(keys, edema, order=OBSERVATIONS):
    labels = pd.DataFrame("", index=range(len(edema)), columns=list(order)).assign(Edema=edema)
    return pd.concat([pd.DataFrame(keys), labels], axis=1).to_csv(index=False)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")

    def load(content, name="labels.csv", studies=STUDIES, **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        chosen = ObservationSettings(method="file", file=folder / name, **options)
        return label_studies(studies, chosen)

    return load


def edema(labels):
    return [None if pd.isna(value) else value for value in labels["Edema"]]


@settings(max_examples=20)
@given(
    st.permutations(OBSERVATIONS),
    st.permutations(range(4)),
    st.lists(st.sampled_from([1, 0, -1, None]), min_size=56, max_size=56),
)
def test_order_of_rows_and_columns_does_not_matter(load, columns, rows, values):
    expected = pd.DataFrame(
        {name: pd.array(values[first::14], "Int8") for first, name in enumerate(OBSERVATIONS)}
    ).assign(study_id=STUDIES["study_id"])
    saved = expected.astype(dict.fromkeys(OBSERVATIONS, float)).loc[rows, ["study_id", *columns]]
    pd.testing.assert_frame_equal(load(saved.to_csv(index=False)), expected)


def test_mimic_layout_is_read_gzipped_and_missing_studies_are_counted(load, caplog):
    studies = STUDIES.assign(study_id=[f"5000000{number}" for number in range(4)])
    keys = {"subject_id": ["10000001"] * 3, "study_id": ["50000003", "59999999", "50000000"]}
    content = label_csv(keys, ["-1.0", "0.0", "1.0"], sorted(OBSERVATIONS))
    labels = load(gzip.compress(content.encode()), "labels.csv.gz", studies)
    assert edema(labels) == [1, None, None, -1]
    assert "2 studies have no labels" in caplog.text


@pytest.mark.parametrize(
    ("column", "order"), [("Reports", OBSERVATIONS), ("Report Impression", CHEXBERT_ORDER)]
)
def test_rows_without_ids_are_matched_by_text(load, column, order):
    texts = ["maybe wet.", "A dry chest.", "Wet lungs", "Wet lungs"]
    assert edema(load(label_csv({column: texts}, ["-1", "0", "1", "1"], order))) == [1, 0, None, -1]


@pytest.mark.parametrize("text", ["Wet lungs Edema.", "Wet lungs. Edema."])
def test_joined_sections_are_matched_by_text(load, text):
    labels = load(label_csv({"Reports": [text]}, ["1"]), sections=["findings", "impression"])
    assert edema(labels) == [1, None, None, None]


@pytest.mark.parametrize("keys", [{"uid": ["1", "4"]}, {"Reports": ["Wet lungs", "Maybe wet."]}])
def test_blank_row_differs_from_no_row(tmp_path, keys):
    (tmp_path / "labels.csv").write_text(label_csv(keys, ["", "1"]))
    assert studies_with_a_row(tmp_path / "labels.csv", STUDIES, ["findings"]) == {"CXR1", "CXR4"}


def test_old_column_name_and_other_spellings_are_read(load):
    content = label_csv({"UID": ["2", "1"]}, ["NA", " 1,0"]).replace("Lung Op", "airspace_op")
    assert edema(load(content)) == [1, None, None, None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (label_csv({}, ["1"] * 4), "does not say which study"),
        (label_csv({"study_id": []}, []), "no rows"),
        (label_csv({"study_id": ["A7"]}, ["1"]), "'A7', and the source's like 'CXR1'"),
        (label_csv({"study_id": ["1", "2"]}, ["1", "3"]), "row 2 .* 'Edema' is '3'"),
        (label_csv({"study_id": ["1", "CXR1"]}, ["0", ""]), "rows 1 and 2 .* same study"),
        (label_csv({"Reports": ["Wet lungs"] * 2}, ["1", "0"]), "rows 1 and 2 .* same text"),
        (label_csv({"Reports": ["Edema.", "Wet lungs"]}, ["1", "1"]), "observations.sections"),
        (label_csv({"uid": ["0", "1"], "Reports": STUDIES["findings"][:2]}, ["1", "0"]), "another"),
        (label_csv({"uid": ["1"]}, ["1"]).replace("Fracture", "x"), "no column 'Fracture'"),
        (label_csv({"uid": ["1"]}, ["1"]).replace("Lung Opacity", "x"), "no column 'Lung Opacity'"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_faulty_file_names_the_cause(load, content, cause):
    with pytest.raises(CxrgenError, match=f"labels.csv.*{cause}"):
        load(content)


def test_truncated_gzip_is_refused(load):
    with pytest.raises(CxrgenError, match="not a whole gzip file"):
        load(gzip.compress(label_csv({"uid": ["1"]}, ["1"]).encode())[:-20], "labels.csv.gz")


def test_number_that_two_studies_share_names_neither():
    ids = StudyIds(["007", "7", "CXR12", "50000012"])
    written = ["007", "7", "07", "12", "12.0", "s50000012", "x12", ""]
    expected = ["007", "7", None, "CXR12", "CXR12", "50000012", None, None]
    assert list(map(ids.find, written)) == expected


def test_real_chexpert_output_gives_the_same_labels_by_id_and_by_text(load, real_data, tmp_path):
    with tarfile.open(real_data / "iu-xray" / "NLMCXR_reports.tgz") as archive:
        archive.extractall(tmp_path, filter="data")
    reports, _, _ = read_xml_reports(sorted(tmp_path.rglob("*.xml")))
    studies = pd.DataFrame({"study_id": report.study_id, **report.content} for report in reports)
    saved = pd.read_csv(real_data / "iu-xray" / "chexpert-labels-odd.csv")
    for table in (saved, saved.drop(columns="uid")):
        labels = load(table.to_csv(index=False), studies=studies).set_index("study_id")
        found = labels.loc["CXR" + saved["uid"].astype(str)].reset_index(drop=True)
        pd.testing.assert_frame_equal(found, saved[list(OBSERVATIONS)].astype("Int8"))
