import pytest

from cxrgen.errors import CxrgenError
from cxrgen.images.image_names import image_key
from cxrgen.images.schemas import FILMS, SET_ASIDE
from cxrgen.sources.archives import unpack
from cxrgen.sources.iu import parse_collection, read_xml_reports
from cxrgen.sources.schemas import STUDIES

REPORT = """<?xml version="1.0" encoding="utf-8"?>
<eCitation>
  <uId id="{study_id}"/>
  <MedlineCitation><Article><Abstract>
    <AbstractText Label="COMPARISON"/>
    <AbstractText Label="INDICATION">Wheeze &amp; cough</AbstractText>
    <AbstractText Label="FINDINGS"> A 3 µm speck.  Nothing else. </AbstractText>
  </Abstract></Article></MedlineCitation>
  <MeSH><major>Speck/left</major><major>Dot</major><automatic>speck</automatic></MeSH>
  {images}
</eCitation>"""


@pytest.fixture
def write(tmp_path):
    def write(name, study_id=None, *image_ids, content=""):
        if study_id:
            images = "".join(f'<parentImage id="{image_id}"/>' for image_id in image_ids)
            content = REPORT.format(study_id=study_id, images=images)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return str(path)

    return write


@pytest.fixture
def parse(tmp_path, write):
    """Parses a collection that starts with one sound study."""
    write("reports/inner/2.xml", "CXR2", "CXR2_IM-1-1001")
    write("images/CXR2_IM-1-1001.png")
    return lambda: parse_collection(tmp_path / "reports", tmp_path / "images")


def test_sections_and_codes_are_kept_as_written(parse):
    assert parse().studies.to_dict("records") == [
        {
            "study_id": "CXR2",
            "patient_id": "CXR2",
            "findings": "A 3 µm speck.  Nothing else.",
            "impression": "",
            "indication": "Wheeze & cough",
            "comparison": "",
            "mesh_major": ["Speck/left", "Dot"],
            "mesh_automatic": ["speck"],
        }
    ]


def test_studies_come_by_number_and_films_by_id_whatever_their_file_names(parse, write):
    write("reports/10.xml", "CXR10", "CXR10_IM-2-2001", "CXR10_IM-2-1001")
    write("reports/z.XML", "CXR1", "CXR1_1_IM-3-1001")
    paths = [write("images/deep/er/1_IM-3-1001.dcm.png"), write("images/CXR2_IM-1-1001.png")]
    paths += [write("images/CXR10_IM-2-1001.JPG"), write("images/CXR10_IM-2-2001.jpeg")]
    write("images/CXR2_IM-1-1001.jpg")
    parsed = parse()
    assert parsed.studies["study_id"].tolist() == ["CXR1", "CXR2", "CXR10"]
    assert parsed.films["path"].tolist() == paths


def test_stray_files_are_ignored(parse, write):
    for name in (
        "reports/._2.xml",
        "reports/.cache/2.xml",
        "reports/notes.txt",
        "images/Thumbs.db",
    ):
        write(name, content="\0junk")
    parsed = parse()
    assert (len(parsed.studies), len(parsed.films), len(parsed.set_aside)) == (1, 1, 0)


def test_bad_files_are_set_aside_and_every_table_can_be_stored(parse, write, tmp_path):
    broken = write("reports/3.xml", content="<eCitation><uId")
    foreign = write("reports/4.xml", content="<settings/>")
    write("reports/5.xml", "CXR5", "CXR5_IM-1-1001")
    parsed = parse()
    STUDIES.write(parsed.studies, tmp_path / "studies")
    FILMS.write(parsed.films, tmp_path / "films")
    SET_ASIDE.write(parsed.set_aside, tmp_path / "aside")
    assert STUDIES.read(tmp_path / "studies")["study_id"].tolist() == ["CXR2", "CXR5"]
    assert FILMS.read(tmp_path / "films")["study_id"].tolist() == ["CXR2"]
    aside = SET_ASIDE.read(tmp_path / "aside").fillna("?")
    assert [(study, file, reason.split(":")[0]) for study, file, reason in aside.to_numpy()] == [
        ("?", broken, "unreadable XML"),
        ("?", foreign, "not a report"),
        ("CXR5", "CXR5_IM-1-1001", "image file not found"),
    ]


@pytest.mark.parametrize(
    ("ids", "cause"), [(["CXR2"], "study id CXR2"), (["CXR3", "CXR2_IM-1-1001"], "image id CXR2_")]
)
def test_duplicate_id_names_both_files(parse, write, ids, cause):
    write("reports/other.xml", *ids)
    with pytest.raises(CxrgenError, match=rf"2\.xml and .*other\.xml both have the {cause}"):
        parse()


@pytest.mark.usefixtures("parse")
@pytest.mark.parametrize(
    ("reports", "images", "cause"),
    [
        ("images", "images", "images holds no report"),
        ("broken", "images", r"broken holds no readable report \(.*1.xml"),
        ("reports", "reports", "none of the films .* such as CXR2_IM-1-1001.png"),
        ("reports", "absent", "absent is not a folder"),
    ],
)
def test_wrong_folder_is_named(tmp_path, write, reports, images, cause):
    write("broken/1.xml", content="<")
    with pytest.raises(CxrgenError, match=cause):
        parse_collection(tmp_path / reports, tmp_path / images)


def test_dicom_edition_is_found_by_its_own_names(parse, write):
    write("reports/1.xml", "CXR1", "CXR1_1_IM-3-1001")
    path = write("images/1/1_IM-3-1001.dcm")
    assert parse().films["path"][0] == path


def test_report_without_findings_is_listed_and_stays_for_the_funnel(parse, write):
    path = write("reports/3.xml", content='<a><uId id="CXR3"/></a>')
    parsed = parse()
    assert parsed.set_aside.to_numpy().tolist() == [["CXR3", path, "no findings section"]]
    assert parsed.studies["study_id"].tolist() == ["CXR2", "CXR3"]


@pytest.mark.parametrize("length", [50_001, 2_000_000])
def test_overlong_report_is_set_aside(parse, write, length):
    text = f'<AbstractText Label="FINDINGS">{"a" * length}</AbstractText>'
    path = write("reports/3.xml", content=f'<a><uId id="CXR3"/>{text}</a>')
    parsed = parse()
    assert parsed.studies["study_id"].tolist() == ["CXR2"]
    assert parsed.set_aside[["file", "reason"]].to_numpy().tolist() == [
        [path, "report is too long: the limit is 50,000 characters"]
    ]


KAGGLE = (
    "uid,MeSH,Problems,image,indication,comparison,findings,impression\n"
    "2,Speck/left ;Dot,,,Wheeze & cough,,A 3 µm speck.  Nothing else.,\n"
)


@pytest.mark.parametrize("given", ["kaggle", "kaggle/inner/indiana_reports.csv"])
def test_kaggle_edition_gives_the_study_and_film_of_the_xml(parse, write, tmp_path, given):
    write("kaggle/inner/indiana_reports.csv", content=KAGGLE)
    write("kaggle/images/2_IM-1-1001.dcm.png")
    write("kaggle/images/20_IM-9-1001.dcm.png")
    kaggle, official = parse_collection(tmp_path / given, tmp_path / "kaggle"), parse()
    assert kaggle.studies.equals(official.studies.assign(mesh_automatic=[[]]))
    assert kaggle.films.drop(columns="path").equals(official.films.drop(columns="path"))


def test_folder_with_both_editions_reports_is_refused(parse, write, tmp_path):
    parse()
    table = tmp_path / "indiana_reports.csv"
    write(table.name, content=KAGGLE)
    with pytest.raises(CxrgenError, match=r"indiana_reports\.csv, and XML such as .*\.xml"):
        parse_collection(tmp_path, tmp_path)
    assert len(parse_collection(table, tmp_path).studies) == 1


def test_kaggles_projections_give_the_views_and_show_what_is_missing(write, tmp_path):
    write("indiana_reports.csv", content=KAGGLE + "total,,,,,,,\n")
    rows = "2,2_IM-1-1001.dcm.png,Lateral\n2,2_IM-1-2001.dcm.png,Frontal\n"
    write("indiana_projections.csv", content=f"uid,filename,projection\n{rows}")
    write("2_IM-1-1001.dcm.png")
    parsed = parse_collection(tmp_path, tmp_path)
    assert parsed.films["given_view"].tolist() == ["lateral"]
    assert parsed.set_aside["reason"].tolist() == [
        "not a report: the uid of row 2 below the header is not a number",
        "image file not found",
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (KAGGLE + "2,,,,,,,\n", "two rows have the study id CXR2"),
        ("uid\n2\n", "no column 'findings'"),
    ],
)
def test_faulty_kaggle_table_is_named(write, tmp_path, table, cause):
    write("indiana_reports.csv", content=table)
    with pytest.raises(CxrgenError, match=f"indiana_reports.csv.* {cause}"):
        parse_collection(tmp_path, tmp_path)


def test_different_films_keep_different_keys():
    names = ["CXR1_1_IM-1-1", "CXR11_IM-1-1", "CXR1_IM-1-1-1", "cxr7", "7", "1.2.3", "1.2.4"]
    assert len(set(map(image_key, names))) == len(names)


def test_real_reports_give_the_published_counts(real_data, tmp_path, write):
    unpack(real_data / "iu-xray/NLMCXR_reports.tgz", tmp_path / "reports")
    write("images/CXR1_1_IM-0001-3001.png")
    parsed = parse_collection(tmp_path / "reports", tmp_path / "images")
    assert len(parsed.studies) == 3955
    assert (parsed.studies["findings"] != "").sum() == 3425
    assert parsed.studies["mesh_major"].map(len).sum() == 8298
    assert len(parsed.films) == 1
    reasons = parsed.set_aside["reason"].value_counts().to_dict()
    assert reasons == {"image file not found": 7469, "no findings section": 530}


def test_real_kaggle_edition_is_the_xml_less_the_studies_without_films(real_data, tmp_path, write):
    unpack(real_data / "iu-xray/NLMCXR_reports.tgz", tmp_path / "reports")
    _, named, _ = read_xml_reports((tmp_path / "reports").rglob("*.xml"))
    for film in named:
        write(f"images/{image_key(film.image_id).upper()}.dcm.png")
    official, kaggle = (
        parse_collection(reports, tmp_path / "images")
        for reports in (tmp_path / "reports", real_data / "iu-xray/indiana_reports.csv")
    )
    filmed = official.studies[official.studies["study_id"].isin(official.films["study_id"])]
    assert (len(official.studies), len(filmed)) == (3955, 3851)
    shared = [name for name in STUDIES.columns if name != "mesh_automatic"]
    assert kaggle.studies[shared].to_dict("records") == filmed[shared].to_dict("records")
    # Its table of views lacks four films.
    assert (len(official.films), len(kaggle.films)) == (7470, 7466)
    assert len(kaggle.films.merge(official.films, on=["study_id", "path"])) == 7466
