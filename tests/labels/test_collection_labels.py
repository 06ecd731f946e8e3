import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.labels.observation_methods import label_reports, label_source
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.settings import LabelerSettings, ObservationSettings
from cxrgen.sources.settings import ManifestFiles


def studies(count, findings=""):
    ids = [str(number) for number in range(1, count + 1)]
    return pd.DataFrame({"study_id": ids, "findings": findings, "impression": ""})


def values(labels):
    """By observation, without those that are blank throughout."""
    filled = labels[list(OBSERVATIONS)].dropna(axis=1, how="all")
    return {name: [None if pd.isna(value) else value for value in filled[name]] for name in filled}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")

    def read(content, count, names=None, findings=""):
        if isinstance(content, str):
            (path := folder / "films.csv").write_text(content)
        else:
            pd.DataFrame(content).to_parquet(path := folder / "films.parquet")
        mapped = ManifestFiles(label_names=names or {}).label_names
        labels, notes = label_source(studies(count, findings), ObservationSettings(), path, mapped)
        assert labels["study_id"].equals(studies(count)["study_id"])
        return values(labels), " ".join(notes)

    return read


def named(*cells):
    return "study,labels\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells, 1))


def test_chestx_ray14s_names_become_observations_and_the_rest_stay_blank(read):
    cells = ("Infiltration|Pleural_Thickening", "No Finding", "Mass|Nodule|Effusion")
    labels, notes = read(named(*cells), 3)
    assert labels == {
        "No Finding": [0, 1, 0],
        "Lung Lesion": [0, 0, 1],
        "Lung Opacity": [1, 0, 0],
        "Pleural Effusion": [0, 0, 1],
        "Pleural Other": [1, 0, 0],
    }
    assert "It does not label Enlarged Cardiomediastinum, Cardiomegaly, Edema," in notes


@given(
    st.lists(st.sets(st.sampled_from(OBSERVATIONS[1:]), min_size=1), min_size=1, max_size=4),
    st.sampled_from(["|", ";", " | ", "; ", ", ", "\n", "<br>"]),
    st.sampled_from([" ", "_", "", "-", "  "]),
    st.sampled_from([str.upper, str.lower, str]),
)
def test_names_are_read_however_they_are_typed(read, rows, separator, space, case):
    cells = [separator.join(case(name.replace(" ", space)) for name in sorted(row)) for row in rows]
    expected = {name: [int(name in row) for row in rows] for name in set().union(*rows)}
    assert read(named(*cells), len(rows))[0] == expected


def test_names_may_be_a_list_as_pandas_saves_it(read):
    labels, _ = read(named("['Edema', 'Pleural Effusion']", "[]"), 2)
    assert labels == {"Edema": [1, 0], "Pleural Effusion": [1, 0]}


def test_unknown_names_are_counted_and_their_studies_are_not_normal(read):
    cells = ("Hernia", "hernia|Edema", "No Finding|Fibrosis", "No Finding|Edema", "Normal")
    labels, notes = read(named(*cells), 5)
    assert labels == {"No Finding": [0, 0, 0, 0, 1], "Edema": [0, 1, 0, 1, 0]}
    assert "Hernia (2), Fibrosis (1)." in notes


def test_label_names_add_replace_ignore_and_declare(read):
    names = {"Big, round heart": "cardiomegaly", "Mass": "Lung_Opacity", "AP": None}
    names["Fracture"] = "Fracture"
    labels, notes = read(named("big, round heart|Mass", "No Finding|AP"), 2, names)
    assert labels == {
        "No Finding": [0, 1],
        "Cardiomegaly": [1, 0],
        "Lung Opacity": [1, 0],
        "Fracture": [0, 0],
    }
    assert "none of the 14" not in notes
    with pytest.raises(ValueError, match="'Big heart' is not one of No Finding"):
        ManifestFiles(label_names={"Cardiomegaly": "Big heart"})


@pytest.mark.parametrize("empty", ["", "nan", "#N/A"])
def test_empty_cell_is_unlabelled_only_where_normal_studies_are_named(read, empty):
    assert read(named("Edema", empty), 2)[0] == {"Edema": [1, 0]}
    labels, _ = read(named("Edema", empty, "No Finding"), 3)
    assert labels == {"No Finding": [0, None, 1], "Edema": [1, None, 0]}


def test_labels_may_stand_on_any_row_of_their_study(read):
    content = "Films\nStudy;Finding Labels\n2;\n1;Edema|Mass\n2;Normal\n1;mass|edema\n"
    assert read(content, 2)[0] == {"No Finding": [0, 1], "Lung Lesion": [1, 0], "Edema": [1, 0]}


@pytest.mark.parametrize(
    "content",
    [
        "study,age,EDEMA,Mass,Nodule,no_finding\n1,70,-1.0,-1,1,\n2,8,,,,1.0\n3,9,0,no,-1,0\n",
        {
            "study": [1, 2, 3],
            "Edema": [-1, None, 0],
            "Lung Lesion": [1, 0, -1],
            "No Finding": [False, True, False],
        },
    ],
)
def test_a_column_for_each_of_some_observations(read, content):
    labels, _ = read(content, 3)
    assert labels == {"No Finding": [0, 1, 0], "Lung Lesion": [1, 0, -1], "Edema": [-1, 0, 0]}


def test_label_file_comes_before_the_manifest_and_may_lack_studies(tmp_path):
    (tmp_path / "films.csv").write_text(named("Mass", "Mass", "Mass"))
    (tmp_path / "labels.csv").write_text("study_id,Edema\n3,\n1,1\n9,1\n")
    settings = ObservationSettings(method="file", file=tmp_path / "labels.csv")
    labels, _ = label_source(studies(3), settings, tmp_path / "films.csv", {})
    assert values(labels) == {"Edema": [1, None, 0]}


def test_collection_with_reports_is_labelled_from_them(read):
    labels, notes = read(named("Mass"), 1, findings="There is pulmonary edema.")
    assert (labels["Edema"], "Lung Lesion" in labels, notes) == ([1], False, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("study,text\n1,Clear lungs.\n", "no reports and no labels"),
        (named("", "NULL"), "no reports and no labels"),
        (named("0", "1"), "no name under 'labels' is an observation"),
        ("study,labels,Edema\n1,Mass,1\n", "Keep one of the two forms"),
        ("study,labels\n1,Mass\n1,\n1,Edema\n", "rows 1 and 3 .* different labels"),
        ("study,Edema\n1,\n1,1\n2,0.4\n", "row 3 below the header: 'edema' is '0.4'"),
    ],
)
def test_faulty_labels_name_the_file_and_cause(read, content, cause):
    with pytest.raises(CxrgenError, match=rf"films\.csv.*{cause}"):
        read(content, 2)


def test_source_with_neither_text_nor_labels_is_refused():
    with pytest.raises(CxrgenError, match="No study has findings or an impression"):
        label_source(studies(2), ObservationSettings(), None, {})


def test_given_labels_are_the_references_of_their_own_studies():
    labels = studies(3).reindex(columns=["study_id", *OBSERVATIONS]).assign(Edema=[1, 0, -1])
    generated = ["There is a pneumothorax.", "There is no pneumothorax."]
    reports = pd.DataFrame({"study_id": ["3", "1"], "reference": "", "generated": generated})
    sides = label_reports(reports, LabelerSettings(), labels)
    assert [side["study_id"].tolist() for side in sides.values()] == [["3", "1"]] * 2
    assert values(sides["reference"]) == {"Edema": [-1, 1]}
    assert values(sides["generated"])["Pneumothorax"] == [1, 0]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        # What the study with a report is labelled for says nothing of the others.
        ("study,labels\nCXR1,Fracture\n1,Edema\n2,", {"Edema": [1, 0]}),
        ("study,Edema,Fracture\nCXR1,0,1\n1,1,\n2,,", {"Edema": [1, 0]}),
        ("study,normal,label\nCXR1,N,odd\n1,Y,even\n2,N,odd", {}),
    ],
)
def test_beside_reports_only_the_rows_without_one_are_read(tmp_path, content, expected):
    (path := tmp_path / "films.csv").write_text(content)
    mixed = studies(3, ["", "", "Rib fracture."]).assign(study_id=["1", "2", "CXR1"])
    labels, _ = label_source(mixed, ObservationSettings(), path, {})
    assert (values(labels[:2]), values(labels[2:])) == (expected, {"Fracture": [1]})
