from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cxrgen.errors import CxrgenError
from cxrgen.sources.manifest import COLUMNS, read_manifest
from cxrgen.sources.settings import ManifestLayout

HEADER = "study_id,patient_id,path,view,split,report\n"
ROWS = [
    "007,01,films/a.png,PA,Training,Clear lungs.\n",
    "007,,films\\b.png,left lateral,,\n",
    "NA,02,/elsewhere/c.dcm,,,\n",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("collection")


@pytest.fixture(scope="module")
def read(folder):
    def read(content, for_training=True, shown=COLUMNS[:6], **layout):
        if isinstance(content, str):
            (path := folder / "films.csv").write_text(content)
        else:
            pd.DataFrame(content).to_parquet(path := folder / "films.parquet")
        films = read_manifest(path, for_training=for_training, layout=ManifestLayout(**layout))
        assert tuple(films) == COLUMNS
        return films[list(shown)].to_numpy().tolist()

    return read


@pytest.fixture(scope="module")
def expected(folder):
    return [
        ["007", "01", f"{folder}/films/a.png", "frontal", "train", "Clear lungs."],
        ["007", "01", f"{folder}/films/b.png", "lateral", "train", "Clear lungs."],
        ["NA", "02", "/elsewhere/c.dcm", "", "", ""],
    ]


@pytest.mark.parametrize(
    "header",
    [
        HEADER,
        "Study,Patient,Image,View,Split,Findings\n",
        "My films\nStudy ID,Patient ID,Image Path,view,split,report\n",
        "study,patient,file,view,split,report\n",
    ],
)
def test_columns_go_by_their_plain_names(read, expected, header):
    assert read(header + "".join(ROWS)) == expected


@given(st.permutations(range(len(ROWS))))
def test_any_row_may_hold_what_belongs_to_its_study(read, expected, order):
    assert read(HEADER + "".join(ROWS[row] for row in order)) == [expected[row] for row in order]


@pytest.mark.parametrize("cell", ["nan", "NaN", "NULL", "#N/A", "None", "<NA>", " n/a "])
def test_placeholder_is_an_empty_cell(read, expected, cell):
    second = f"007,{cell},films/b.png,LL,{cell},{cell}\n"
    third = f"NA,02,/elsewhere/c.dcm,{cell},{cell},{cell}\n"
    assert read(HEADER + ROWS[0] + second + third) == expected


@pytest.mark.parametrize("line_break", ["\\n", "<br>", "_x000D_\n"])
def test_exported_report_is_read_as_it_was_written(read, line_break):
    [row] = read(HEADER + f'1,1,a,,,"No in\ufb01ltrate{line_break}Heart &lt; 15 cm"\n')
    assert row[-1] == "No infiltrate\nHeart < 15 cm"


def test_parquet_gives_numbers_and_missing_cells_as_text(read):
    films = {
        "Study": [50000001, 50000001],
        "patient": [None, 12345678901.0],
        "image": ["/a.png", "/b.png"],
        "view": pd.Categorical(["AP", None]),
        "split": [None, None],
        "findings": [None, "Clear."],
        "tags": [["x"], []],
    }
    assert read(films) == [
        ["50000001", "12345678901", "/a.png", "frontal", "", "Clear."],
        ["50000001", "12345678901", "/b.png", "", "", "Clear."],
    ]


def test_paths_do_not_depend_on_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/films.csv").write_text("study,image\n1,a.png\n")
    monkeypatch.chdir(tmp_path)
    films = read_manifest(Path("sub/films.csv"), for_training=False)
    assert films["path"].tolist() == [str(tmp_path / "sub/a.png")]


def test_only_a_source_needs_patients(read):
    assert read("study,image\n1,/a.png\n", for_training=False) == [["1", "", "/a.png", "", "", ""]]
    with pytest.raises(CxrgenError, match="no column 'patient_id' or 'patient'"):
        read("study,image\n1,/a.png\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER, "lists no films"),
        (
            "study,patient,image,file,report\n1,1,a,a,A.\n",
            "2 columns for 'path': 'image' and 'file'",
        ),
        (HEADER + ",1,a.png,,,A.\n", "Row 2: study_id is empty"),
        (HEADER + "1,1,,,,A.\n", "Row 2: path is empty"),
        (HEADER + "1,,a,,,A.\n", "Row 2: patient_id is empty"),
        (HEADER + "1,1,a,knee,,A.\n", "Row 2: unknown view 'knee'"),
        (HEADER + "1,1,a,,dev,A.\n", "Row 2: unknown split 'dev'"),
        (HEADER + "1,7,a,,,\n1,07,b,,,\n", "study 1 has more than one patient_id: 7 and 07"),
        (HEADER + "1,7,a,,val,\n1,7,b,,test,\n", "study 1 has more than one split: val and test"),
        (HEADER + "1,7,a,,,A.\n1,7,b,,,B.\n", r"study 1 has more than one report\. "),
        (
            HEADER + "1,7,a,,val,\n2,7,b,,test,\n",
            "patient 7 is in more than one split: val and test",
        ),
        (
            HEADER + "1,7,a,,,\n2,8,./x/../a,,,\n",
            "/a is listed more than once, under study 1 and 2",
        ),
        (HEADER + "1,7,a,PA,,\n1,7,a,LL,,\n", "Rows 2, 3: .* as frontal and lateral"),
        (HEADER + "1,NULL,a,,,A.\n", "Row 2: patient_id is empty"),
        ({"study": [1], "path": ["a"]}, "no column 'patient_id'"),
        ({"study": [1], "patient": [1], "path": [["a"]], "report": [""]}, "'path' holds list"),
        (
            {"study": [1e17], "patient": [1], "path": ["a"], "report": [""]},
            "'study_id' holds numbers so long",
        ),
    ],
)
def test_faulty_manifest_names_the_file_and_cause(read, content, cause):
    with pytest.raises(CxrgenError, match=rf"(?s)films\.(csv|parquet).*{cause}"):
        read(content)


def test_file_that_is_not_parquet_is_named(tmp_path):
    (path := tmp_path / "films.parquet").write_text(HEADER)
    with pytest.raises(CxrgenError, match=r"films\.parquet cannot be read as Parquet"):
        read_manifest(path, for_training=False)


def test_repeated_rows_count_once(read, expected):
    assert read(HEADER + "".join(ROWS * 2) + "007,,./films/a.png,,,\n") == expected


def test_mapped_heading_replaces_the_usual_ones(read):
    content = "study,Acc No,patient,image,report,findings,split\nXR,1,p,/a,All.,Some.,fold1\n"
    mapped = {"study": "acc_no", "report": "findings", "split": None}
    assert read(content, columns=mapped) == [["1", "p", "/a", "", "", "Some."]]


def test_predicting_ignores_the_columns_that_it_does_not_need(read):
    content = "study,image,split,report,findings,x,x\n1,/a,dev,A.,,,\n1,/b,test,B.,,,\n"
    assert read(content, for_training=False, shown=["path"]) == [["/a"], ["/b"]]


def test_study_has_all_the_indications_of_its_films(read):
    content = "study,image,indication\n1,a,Cough\n1,b,Fall\n1,c,\n2,d,nan\n3,e,Pain\n"
    found = read(content, for_training=False, shown=["indication"])
    assert found == [*[["Cough; Fall"]] * 3, [""], ["Pain"]]
