import pandas as pd
import pictures
import pytest
from dicoms import write_dicom

from cxrgen.errors import CxrgenError
from cxrgen.images.bad_input import Limit
from cxrgen.images.film_check import FilmCheck
from cxrgen.images.screening.headers import mixed_patients, read_header
from cxrgen.images.view_decision import decide_views

pytestmark = pytest.mark.filterwarnings("ignore:.*for VR CS", "ignore:The value length")
FILM = pictures.phantom(0, size=24)
CHESTS = (
    "|CHEST|chest|Chest PA|PORT CHEST|CHEST_AP|CHESTABDOMEN|ABDOMEN CHEST|THORAX|TORAX|Tórax|TORACE"
    "|LUNG|LUNGS|HEART|RIBS|CXR|PECHO|POUMONS|THORACIC|PORTABLE|UNKNOWN|N/A"
)
OTHERS = (
    "ANKLE|ABDOMEN|HAND|knee|SKULL|PELVIS|TSPINE|THORACIC SPINE|THORACOLUMBAR|BREAST|SHOULDER|NECK"
    "|LEFT HIP|ABDOMEN AP|PORT ABDOMEN|TOBILLO"
)


@pytest.mark.parametrize("part", [*CHESTS.split("|"), *OTHERS.split("|")])
def test_only_another_body_part_is_refused(tmp_path, part):
    refusal = read_header(write_dicom(tmp_path / "a", FILM, 8, BodyPartExamined=part)).refusal
    expected = f"its DICOM BodyPartExamined is {part!r}, not the chest"
    assert refusal == (expected if part in OTHERS.split("|") else "")


@pytest.mark.parametrize(
    ("ids", "cause"),
    [
        (["7", " 7 "], ""),
        (["7", ""], ""),
        (["7", "07"], "0 and 1 have different DICOM PatientIDs"),
        (["7", "", "7", "8"], "0 and 3 have different DICOM PatientIDs"),
    ],
)
def test_films_of_two_patients_are_no_study(tmp_path, ids, cause):
    films = [write_dicom(tmp_path / str(n), FILM, 8, PatientID=id_) for n, id_ in enumerate(ids)]
    assert mixed_patients(films) == cause


@pytest.fixture
def films(tmp_path):
    headers = {
        "good": [{"PatientID": "1"}] * 2,
        "ankle": [{"BodyPartExamined": "ANKLE"}, {}],
        "slice": [{}, {"Modality": "CT"}],
        "mixed": [{"PatientID": "2"}, {"PatientID": "3"}],
    }
    rows = [
        (
            study,
            f"{study}-{view}",
            str(write_dicom(tmp_path / f"{study}-{view}", FILM, 8, **tags)),
            view,
        )
        for study, pair in headers.items()
        for view, tags in zip(("frontal", "lateral"), pair, strict=True)
    ]
    return pd.DataFrame(rows, columns=["study_id", "image_id", "path", "given_view"])


def test_workflow_sets_aside_what_the_headers_speak_against(films):
    check = FilmCheck(decide_views(films, None, 1).views, Limit(1, "limit"), 1)
    for path in films["path"]:  # One at a time, as when a film stands in for a broken one.
        check.find_broken([path])
    assert [
        (study, reason.partition(":")[0]) for study, _, reason in check.set_aside.to_numpy()
    ] == [
        ("ankle", "no chest film"),
        ("slice", "no chest film"),
        *[("mixed", "films of several patients")] * 2,
    ]


def test_such_films_count_towards_the_limit_where_the_pixels_decide_the_views(films):
    with pytest.raises(CxrgenError, match="no chest film: 2; films of several patients: 2"):
        decide_views(films.assign(given_view=""), None, 1, Limit(0.4, "limit"))
