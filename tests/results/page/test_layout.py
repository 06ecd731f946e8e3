"""The pages on a narrow screen, enlarged, and in print."""

import base64
from itertools import pairwise, product

import pytest
from documents import pdf_text
from pages import (
    PHONE,
    boxes,
    click,
    find,
    read,
)

pytestmark = pytest.mark.xdist_group("page")


def test_at_390_pixels_the_results_do_not_overflow_and_names_stay_in_view(phone, results):
    assert read(results, "html, nav", "e.scrollWidth - e.clientWidth") == [0, 0]
    read(results, "#table-wide .scroll", "e.scrollLeft = 9999")
    (name, *_, last) = boxes(results, "#table-wide tbody tr:first-child > *")
    assert 0 <= name["left"] < name["right"] <= last["left"] < last["right"] <= 390


def test_at_390_pixels_the_studies_do_not_overflow_and_cards_stack(phone, page):
    assert read(page, "html, nav", "e.scrollWidth - e.clientWidth") == [0, 0]
    parts = boxes(page, ".study:first-child :is(.films, tr:first-child > *)")
    assert all(above["bottom"] <= below["top"] for above, below in pairwise(parts))
    assert min(part["width"] for part in parts) > 300


@pytest.mark.parametrize("width", [320, 720])
def test_at_other_widths_the_menu_is_one_row_and_reports_have_room(phone, page, folder, width):
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE | {"width": width})
    assert min(cell["width"] for cell in boxes(page, ".study td")) > 250
    for file in ("studies.html", "index.html"):
        page.get((folder / file).as_uri())
        assert read(page, "html, nav", "e.scrollWidth - e.clientWidth") == [0, 0]
        assert boxes(page, "nav")[0]["height"] < 50


def test_films_and_figures_enlarge_and_close(phone, page):
    for selector in (".film img", "#figure-examples"):
        small = boxes(page, selector)[0]
        click(page, selector)
        assert boxes(page, "dialog[open] img")[0]["width"] > 1.8 * small["width"]
        click(page, "#close")
        assert find(page, "dialog[open]") == []


def printed_text(page, folder):
    # Selenium's own print_page gives up after ten seconds, which a busy machine can take.
    pdf = page.execute_cdp_cmd("Page.printToPDF", {})["data"]
    (folder / "page.pdf").write_bytes(base64.b64decode(pdf))
    return pdf_text(folder / "page.pdf")


def test_print_of_the_studies_has_their_reports_and_says_what_it_holds(page, tmp_path):
    printed = printed_text(page, tmp_path)
    assert ("There is cardiomegaly." in printed, "holds patient data" in printed) == (True, True)


def test_print_has_every_cell_and_what_is_folded_away_and_leaves_the_page_as_it_was(
    results, tmp_path
):
    before = read(results, "main", "e.innerHTML")
    printed = printed_text(results, tmp_path)
    cells = (f"{n + row / 1000:.3f}" for n, row in product(range(10, 34), range(30)))
    assert [cell for cell in cells if printed.count(cell) != 1] == []
    assert printed.count("row29") == 3  # Each part of the table names its rows.
    wanted = ("ours beats the floor", "size is 8", "decoder: r2gen")
    assert [text for text in wanted if text not in printed] == []
    assert read(results, "main", "e.innerHTML") == before
