import pytest

from cxrgen.images.view_names import read_view
from cxrgen.sources.mimic import VIEW_NAMES

WRITTEN = {
    "frontal": [
        *("AP portable", "Portable AP", "PORTABLE", "Chest PA", "XR CHEST AP (supine)", "P.A."),
        *("AP_semi-erect", "Postero-Anterior", "a/p upright", "Chest X-ray, 1 view, AP"),
    ],
    "lateral": ["Left Lateral", "L LAT", "Chest Lat.", "portable lateral", "LL"],
    "other": ["oblique", "LAO", "AP axial", "Lateral decubitus", "X-table lateral", "Swimmer's"],
    "": ["", "PA and lateral", "PA/LAT", "Chest 2 views", "supine"],
    None: ["knee", "AP abdomen", "2", "PAP"],
}


@pytest.mark.parametrize("view", WRITTEN)
def test_views_are_read_as_hospitals_write_them(view):
    assert {text: read_view(text) for text in WRITTEN[view]} == dict.fromkeys(WRITTEN[view], view)


def test_plain_names_keep_their_meaning():
    assert {name: read_view(name) for name in VIEW_NAMES} == VIEW_NAMES
