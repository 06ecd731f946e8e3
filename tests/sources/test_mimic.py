import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from dicoms import write_dicom
from mimic_trees import FINDINGS, film_path, report_path, study_id, wrap, write_tree, zip_reports

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit
from cxrgen.sources.mimic import parse_mimic

METADATA = "mimic-cxr-2.0.0-metadata.csv.gz"


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "jpg")


def parse(root, reports=None):
    return parse_mimic(root, reports or root, root)


def reasons(parsed):
    return [(study[-1], reason) for study, _, reason in parsed.set_aside.to_numpy()]


def edit_metadata(root, edit):
    edit(pd.read_csv(root / METADATA, dtype=str)).to_csv(root / METADATA, index=False)


def test_tree_gives_studies_with_their_patients_findings_and_views(root):
    (root / "files/p10/p10000000/index.html").write_text("What wget leaves.")
    parsed = parse(root)
    assert parsed.studies[["study_id", "patient_id", "findings"]][1:3].to_numpy().tolist() == [
        ["50000001", "10000000", FINDINGS[1]],
        ["50000002", "10000001", FINDINGS[0]],
    ]
    assert dict(parsed.films[["path", "given_view"]].to_numpy()) == {
        str(film_path(root, number, view)): name
        for number in range(4)
        for view, name in enumerate(["frontal", "lateral"])
    }
    assert parsed.set_aside.empty


def test_zip_and_folder_of_reports_and_plain_tables_give_the_same(root, tmp_path):
    expected = parse(root)
    archive = zip_reports(root, tmp_path)
    with zipfile.ZipFile(archive, "a") as zipped:
        zipped.writestr("../outside.txt", "No report.")
    pd.read_csv(root / METADATA).to_csv(root / METADATA.removesuffix(".gz"), index=False)
    (root / METADATA).unlink()
    before = set(tmp_path.parent.glob("*")) | set(tmp_path.rglob("*"))
    for reports in (archive, tmp_path / "unzipped", tmp_path / "unzipped/files"):
        assert parse(root, reports).studies.equals(expected.studies)
        assert parse(root, reports).films.equals(expected.films)
    assert set(tmp_path.parent.glob("*")) | set(tmp_path.rglob("*")) == before


def test_view_code_stands_in_for_a_blank_position_and_other_views_are_set_aside(root):
    views = {
        "ViewPosition": ["AP", "LATERAL", "", "", "", "LAO", "AP AXIAL", ""],
        "ViewCodeSequence_CodeMeaning": ["", "", "postero-anterior", "left lateral", *[""] * 4],
    }
    edit_metadata(root, lambda table: table.assign(**views))
    parsed = parse(root)
    assert parsed.films["given_view"].tolist() == ["lateral", "frontal"] * 2
    stated = sorted(reason.split(": ")[1] for _, reason in reasons(parsed))
    assert stated == ["AP AXIAL", "LAO", *["no view is stated"] * 2]


def test_dicom_project_without_tables_gives_the_views_of_its_headers(root):
    expected = parse(root).films["given_view"].tolist()
    for path in [*root.rglob("*.jpg"), *root.glob("*.gz")]:
        path.unlink()
    for number in range(4):
        for view, position in enumerate(["PA", "LL"]):
            pixels = np.arange(64, dtype=np.uint16).reshape(8, 8)
            write_dicom(film_path(root, number, view, ".dcm"), pixels, 12, ViewPosition=position)
    film_path(root, 3, 0, ".dcm").write_text("cut")
    parsed = parse(root)
    assert parsed.films["given_view"].tolist() == expected[:-1]
    assert reasons(parsed) == [("3", "unreadable image: its DICOM header cannot be read")]


def test_partial_download_is_listed_and_is_not_bad_input(root):
    for number in (0, 1):
        shutil.rmtree(film_path(root, number, 0).parent)
    report_path(root, 2).unlink()
    parsed = parse(root)
    parsed.check(Limit(0, "bad"), Limit(0, "without findings"))
    assert set(parsed.films["study_id"]) == {study_id(3)}
    assert sorted(reasons(parsed)) == [
        *[(number, "film not downloaded") for number in "0011"],
        ("2", "report not downloaded"),
    ]


def test_report_without_a_film_is_listed_though_no_table_names_one(root):
    shutil.rmtree(film_path(root, 3, 0).parent)
    edit_metadata(root, lambda table: table[:-2])
    assert reasons(parse(root)) == [("3", "film not downloaded")]
    for path in [*root.rglob("*.jpg"), *root.glob("*.gz")]:
        path.unlink()
    write_dicom(film_path(root, 0, 0, ".dcm"), np.eye(8, dtype=np.uint16), 12, ViewPosition="PA")
    parsed = parse(root)
    parsed.check(Limit(0, "bad"), Limit(0, "without findings"))
    assert reasons(parsed) == [(number, "film not downloaded") for number in "123"]


def test_films_that_the_metadata_lacks_are_bad_input(root):
    edit_metadata(root, lambda table: table[:-2])
    parsed = parse(root)
    assert reasons(parsed) == [("3", "not in the metadata table")] * 2
    parsed.check(Limit(0.25, "bad"), Limit(0, "without findings"))
    with pytest.raises(CxrgenError, match=r"8 films .*not in the metadata table: 2"):
        parsed.check(Limit(0.2, "bad"), Limit(0, "without findings"))


def test_gzipped_film_stops_the_run_unless_it_is_also_there_unpacked(root):
    film_path(root, 1, 0, ".dcm.gz").touch()
    assert str(film_path(root, 1, 0)) in set(parse(root).films["path"])
    film_path(root, 1, 0).unlink()
    with pytest.raises(CxrgenError, match=r"1 films that are gzipped.*\.dcm\.gz.*gunzip"):
        parse(root)


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "unreadable report: it is empty"),
        (b"\xff\xfe", "unreadable report: it is not UTF-8"),
        (b"a" * 50_001, "report is too long"),
        ("é".encode() * 2_000_000, "report is too long"),
        (wrap("IMPRESSION: Kite.").encode(), "no findings section"),
    ],
    ids=["empty", "binary", "long", "huge", "no findings"],
)
def test_bad_report_is_set_aside_with_its_file(root, tmp_path, zipped, content, reason):
    report_path(root, 1).write_bytes(content)
    [(study, file, given)] = parse(root, zipped and zip_reports(root, tmp_path)).set_aside.values
    assert study == study_id(1)
    assert file.endswith(
        ("reports.zip" if zipped else "jpg") + "/files/p10/p10000000/s50000001.txt"
    )
    assert given.startswith(reason)


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


OTHER_PATIENT = "files/p11/p11000000"
FAULTS = {
    "both have the study id 50000001": lambda root: copy(
        report_path(root, 1), root / "files/again/p10000000/s50000001.txt"
    ),
    "is of patient 11000000, but .* under patient 10000000": lambda root: copy(
        report_path(root, 1), root / OTHER_PATIENT / "s50000001.txt"
    ),
    "study id 50000001 under both patient": lambda root: copy(
        film_path(root, 1, 0), root / OTHER_PATIENT / "s50000001/a.jpg"
    ),
    "both have the image id": lambda root: shutil.copy(
        film_path(root, 1, 0), film_path(root, 2, 0).parent
    ),
    "two rows have the image id": lambda root: edit_metadata(root, lambda t: pd.concat([t, t])),
    "no column 'ViewPosition'": lambda root: edit_metadata(root, lambda t: t.iloc[:, :3]),
    f"has no {METADATA}.*`tables`": lambda root: (root / METADATA).unlink(),
    "holds no film.*`root`": lambda root: shutil.rmtree(root / "files"),
    "holds no report.*`reports`": lambda root: zip_reports(root, root.parent),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_faulty_tree_stops_the_run_with_the_cause(root, cause):
    FAULTS[cause](root)
    with pytest.raises(CxrgenError, match=cause):
        parse(root)


def test_cut_zip_is_named(root, tmp_path):
    archive = zip_reports(root, tmp_path)
    archive.write_bytes(archive.read_bytes()[:-100])
    with pytest.raises(CxrgenError, match=r"reports\.zip is truncated or damaged"):
        parse(root, archive)
