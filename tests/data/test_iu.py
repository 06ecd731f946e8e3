import pytest

from cxrgen.data.archives import unpack
from cxrgen.data.image_names import image_key
from cxrgen.data.iu import parse_collection
from cxrgen.data.schemas import FILMS, SET_ASIDE, STUDIES
from cxrgen.errors import CxrgenError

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
        ("images", "images", "images holds no XML file"),
        ("broken", "images", r"broken holds no readable report \(.*1.xml"),
        ("reports", "reports", "none of the films .* such as CXR2_IM-1-1001.png"),
        ("reports", "absent", "absent is not a folder"),
    ],
)
def test_wrong_folder_is_named(tmp_path, write, reports, images, cause):
    write("broken/1.xml", content="<")
    with pytest.raises(CxrgenError, match=cause):
        parse_collection(tmp_path / reports, tmp_path / images)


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
    assert (len(parsed.films), len(parsed.set_aside)) == (1, 7469)
