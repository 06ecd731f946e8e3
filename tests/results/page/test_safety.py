"""The pages keep patient data apart, load nothing from outside, and show text as text."""

import base64
import json

import pytest
from documents import all_text
from pages import (
    HOSTILE,
    IDS,
    PROMPT,
    SENTENCES,
    click,
    find,
    shown,
    texts,
)

pytestmark = pytest.mark.xdist_group("page")


def test_results_hold_no_id_film_report_indication_or_template(page_file, studies_file, folder):
    figure = base64.b64encode((folder / "examples.png").read_bytes()).decode()
    of_patients = ['"S10"', "image/jpeg", figure, *SENTENCES.values(), "Cough.", "=é", PROMPT[-20:]]
    results, held = all_text(page_file), " ".join(all_text(studies_file).split())
    assert [text for text in of_patients if text in results] == []
    assert [text for text in of_patients if text not in held] == []
    assert "Quill" not in results


def test_results_link_to_the_studies_which_say_that_they_hold_patient_data(page, folder):
    page.get((folder / "index.html").as_uri())
    assert "holds patient data" in texts(page, "#studies")[0]
    click(page, "#studies a")
    assert shown(page)[0] == IDS[:5]
    assert page.title.startswith("Patient data")
    assert "holds patient data" in find(page, ".caution")[0].text
    click(page, "nav a")
    assert page.current_url == (folder / "index.html").as_uri()


@pytest.mark.parametrize("which", ["results", "page"])
def test_page_loads_nothing_from_outside(request, which):
    page = request.getfixturevalue(which)
    address = page.current_url
    click(page, "#next" if which == "page" else ".enlarge")
    events = (json.loads(entry["message"])["message"] for entry in page.get_log("performance"))
    asked = {
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    }
    assert {url for url in asked if not url.startswith("data:")} == {address}


def test_html_in_a_report_a_table_or_a_setting_stays_text(page):
    assert page.execute_script("return window.ran") is None
    assert find(page, "b, img[src=x]") == []
    reference, _, other = find(page, ".study:nth-child(2) tr")
    assert " ".join(texts(reference, ".sentence")) == HOSTILE
    assert texts(other, ".sentence") == texts(page, "#table-templates tbody th")[:1] == [HOSTILE]
    assert HOSTILE in texts(page, "#table-templates .note")
    assert "</script><script>" in texts(page, "#settings pre")[0]


def test_html_in_a_warning_or_a_systems_name_stays_text(results):
    assert results.execute_script("return window.ran") is None
    assert find(results, "b, img[src=x]") == []
    assert texts(results, ".warnings li") == [f'Warning: other (seed 0) wrote "{HOSTILE}".']
    assert find(results, ".warned")[0].get_attribute("title") == f'wrote "{HOSTILE}"'
