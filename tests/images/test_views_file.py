from pathlib import Path

import pandas as pd
import pytest
from PIL import Image

from cxrgen.errors import CxrgenError
from cxrgen.images.schemas import SET_ASIDE, VIEWS
from cxrgen.images.view_decision import decide_views

IMAGE_IDS = ["CXR1_1_IM-0001-1001", "CXR1_1_IM-0001-2001", "CXR7_IM-0002-1001"]
HEADER = "filename,projection\n"


@pytest.fixture
def films(tmp_path):
    paths = [str(tmp_path / f"{image_id}.png") for image_id in IMAGE_IDS]
    for path in paths:
        Image.linear_gradient("L").save(path)
    return pd.DataFrame(
        {
            "study_id": ["CXR1", "CXR1", "CXR7"],
            "image_id": IMAGE_IDS,
            "path": paths,
            "given_view": "",
        }
    )


@pytest.fixture
def decide(films, tmp_path):
    def decide(content):
        (tmp_path / "views.csv").write_text(content)
        return decide_views(films, tmp_path / "views.csv", threads=2)

    return decide


@pytest.mark.parametrize(
    "content",
    [
        "uid,filename,projection\n1,1_IM-0001-2001.dcm.png,Frontal\n"
        "1,1_IM-0001-1001.dcm.png,Lateral\n7,7_IM-0002-1001.dcm.png,Frontal\n"
        "9,9_IM-0003-1001.dcm.png,Lateral\n",
        "Projection;File name\nLL;CXR1_1_IM-0001-1001\n pa ;cxr1_1_im-0001-2001.PNG \n"
        "Antero-posterior;C:\\films\\CXR7_IM-0002-1001.jpg\nAP;films/CXR7_IM-0002-1001\n",
    ],
    ids=["kaggle", "typed"],
)
def test_listed_views_are_used(decide, films, content):
    decided = decide(content)
    expected = films.assign(view=["lateral", "frontal", "frontal"], decoded=False)
    assert decided.views.to_dict("list") == expected.to_dict("list")
    assert decided.set_aside.empty


def test_films_without_a_view_are_set_aside(decide, films, tmp_path):
    decided = decide(f"{HEADER}{IMAGE_IDS[1]},\n{IMAGE_IDS[2]},PA\n")
    VIEWS.write(decided.views, tmp_path / "views")
    SET_ASIDE.write(decided.set_aside, tmp_path / "aside")
    assert VIEWS.read(tmp_path / "views")["image_id"].tolist() == IMAGE_IDS[2:]
    assert SET_ASIDE.read(tmp_path / "aside").to_numpy().tolist() == [
        ["CXR1", path, "not in the views file"] for path in films["path"][:2]
    ]


def test_listed_films_are_not_opened(decide, films):
    Path(films["path"][1]).unlink()
    decided = decide(HEADER + "".join(f"{image_id},PA\n" for image_id in IMAGE_IDS))
    assert decided.views["image_id"].tolist() == IMAGE_IDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER + "other.png,PA\n", "none of the 3 films.*such as CXR1_1_IM"),
        (HEADER, "none of the 3 films"),
        (HEADER + "CXR7_IM-0002-1001,knee\n", "CXR7_IM-0002-1001 the unknown view 'knee'"),
        (HEADER + "CXR7_IM-0002-1001,PA\n7_IM-0002-1001.dcm.png,LL\n", "both frontal and lateral"),
        (HEADER + ",PA\n", "no filename"),
        ("filename,side\n", "no column 'projection'"),
    ],
)
def test_faulty_views_file_is_named_with_the_cause(decide, content, cause):
    with pytest.raises(CxrgenError, match=f"views.csv.*{cause}"):
        decide(content)
