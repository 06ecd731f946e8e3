"""The page, made of made-up studies and opened from a file in headless Chromium."""

import json
import math
import os

import numpy as np
import pandas as pd
import pytest
from documents import program
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.labels.schemas import OBSERVATION_LABELS
from cxrgen.results.marks import read_blank_observations
from cxrgen.results.page import SystemReports, browsed_studies, write_page
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import Estimate, Heading, Table
from cxrgen.results.table_files import write_table

pytestmark = pytest.mark.xdist_group("page")

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
HOSTILE = "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'><!-- <b>&amp;"
SENTENCES = {
    "No Finding": "The lungs are clear.",
    "Cardiomegaly": "There is cardiomegaly.",
    "Edema": "There is pulmonary edema.",
    "Pneumothorax": "There is a pneumothorax.",
}
IDS = [f"S{number}" for number in range(12)]
NORMAL = {study: ["No Finding"] for study in IDS}
TRUE = NORMAL | {"S0": ["Cardiomegaly", "Edema"]} | {study: ["Edema"] for study in IDS[6:]}
STATED = NORMAL | {"S0": ["Cardiomegaly", "Pneumothorax"], "S7": ["Pneumothorax"]}


def studies(**settings):
    """The references state TRUE, and `ours` STATED. The films of study N have brightness 20 N."""
    references = [" ".join(SENTENCES[name] for name in TRUE[study]) for study in IDS]
    references[1] = HOSTILE
    test = pd.DataFrame({"study_id": IDS, "findings": references, "image_row": range(11, -1, -1)})
    films = np.full((12, 2, 64, 64), np.arange(220, -1, -20).reshape(12, 1, 1, 1), np.uint8)
    sentences = [["No effusion.", *(SENTENCES[name] for name in STATED[study])] for study in IDS]
    origins = [["retrieved", *["generated"] * len(STATED[study])] for study in IDS]
    ours = pd.DataFrame({"study_id": IDS, "sentences": sentences, "origins": origins})
    hostile = ours.assign(sentences=[[HOSTILE]] * 12, origins=[["generated"]] * 12)
    systems = {"ours": SystemReports(ours[::-1], STATED), "other": SystemReports(hostile, NORMAL)}
    return browsed_studies(test, films, TRUE, systems, PageSettings(film_size=32, **settings))


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    scores = [
        {"system": "ours", "seed": 0, "CIDEr": Estimate(0.5, 0.25, 0.75), "METEOR": math.nan},
        {"system": "other", "seed": 0, "CIDEr": 0.0, "warning": f'wrote "{HOSTILE}"'},
        {"system": "theirs", "CIDEr": 0.9, "source": "Their paper."},
    ]
    tables = {
        folder / "language.json": Table("Language scores", scores),
        folder / "templates.json": Table("Templates", [{"template": HOSTILE}], [HOSTILE]),
    }
    heading = Heading({"cohort": "own", "data": "synthetic", "studies": 12}, ["size is 8"])
    for path, table in tables.items():
        write_table(table, heading, [path])
    figures = {folder / "training.png": 30, folder / "examples.png": 50}
    for path, width in figures.items():
        Image.new("L", (width, 10)).save(path)
    write_page(list(tables), list(figures), studies(), {"command": HOSTILE}, folder / "index.html")
    # A page gets passed on alone.
    return (folder / "index.html").rename(tmp_path_factory.mktemp("alone") / "index.html")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS, *(["--no-sandbox"] if as_root else [])]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    # Given a driver's path, selenium downloads none.
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def page(browser, page_file):
    """Freshly opened. Whatever a test does on it, the console must stay empty."""
    browser.get_log("performance")
    browser.get(page_file.as_uri())
    yield browser
    assert browser.get_log("browser") == []


def find(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def texts(within, selector):
    return [each.get_attribute("textContent") for each in find(within, selector)]


def shown(page):
    return texts(page, ".study h3"), page.find_element(By.ID, "count").text


def press(page, button):
    page.find_element(By.ID, button).click()


def choose(page, menu, option):
    Select(page.find_element(By.ID, menu)).select_by_visible_text(option)


def test_page_shows_each_table_with_its_intervals_warnings_sources_and_departures(page):
    assert texts(page, "section[id^=table] h2") == ["Language scores", "Templates"]
    assert [texts(row, "th, td") for row in find(page, "#table-language tr")] == [
        ["system", "seed", "CIDEr", "METEOR"],
        ["ours", "0", "0.500 (0.250 to 0.750)", "missing"],
        ["other", "0", "0.000", ""],
        ["theirs", "", "0.900", ""],
    ]
    assert texts(page, ".warned td:first-child") == ["other"]
    assert texts(page, ".published td:first-child") == ["theirs"]
    assert "theirs: Their paper." in texts(page, "#table-language .note")
    assert texts(page, "#table-language details li") == ["size is 8"]
    assert "The data is synthetic" in find(page, ".caution")[0].text


def test_page_shows_the_figures_and_both_films_of_each_study(page):
    def widths(selector):
        return [image.get_property("naturalWidth") for image in find(page, selector)]

    assert widths("#figures img") == [30, 50]
    assert widths(".study img") == [32] * 10
    brightness = """return [...document.querySelectorAll(".study img")].map((film) => {
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.drawImage(film, 0, 0);
        return canvas.getImageData(0, 0, 1, 1).data[0];
    })"""
    assert page.execute_script(brightness)[::2] == pytest.approx([0, 20, 40, 60, 80], abs=2)


def test_every_link_leads_to_a_section_of_the_page(page):
    links = [link.get_dom_attribute("href") for link in find(page, "a")]
    assert links == [f"#{section.get_attribute('id')}" for section in find(page, "section")]


def test_page_loads_nothing_from_outside(page, page_file):
    press(page, "next")
    events = (json.loads(entry["message"])["message"] for entry in page.get_log("performance"))
    asked = {
        event["params"]["request"]["url"]
        for event in events
        if event["method"] == "Network.requestWillBeSent"
    }
    assert {url for url in asked if not url.startswith("data:")} == {page_file.as_uri()}


def test_paging_goes_through_every_study_and_stops_at_both_ends(page):
    assert shown(page) == (IDS[:5], "1 to 5 of 12")
    assert [button.text for button in find(page, "button:disabled")] == ["Previous"]
    press(page, "next")
    press(page, "next")
    assert shown(page) == (IDS[10:], "11 to 12 of 12")
    assert [button.text for button in find(page, "button:disabled")] == ["Next"]
    press(page, "previous")
    assert shown(page) == (IDS[5:10], "6 to 10 of 12")


def test_filter_keeps_the_studies_with_an_observation_and_starts_at_the_first(page):
    press(page, "next")
    choose(page, "observation", "Edema")
    assert shown(page) == (["S0", "S6", "S7", "S8", "S9"], "1 to 5 of 7")
    press(page, "next")
    assert shown(page) == (["S10", "S11"], "6 to 7 of 7")


def test_filter_can_go_by_what_a_system_stated(page):
    choose(page, "observation", "Pneumothorax")
    assert shown(page) == ([], "No such study")
    choose(page, "writer", "ours")
    assert shown(page) == (["S0", "S7"], "1 to 2 of 2")


def test_right_wrong_and_missed_findings_are_marked_with_their_sentences(page):
    reference, ours, _ = find(page, ".study:first-child tr")
    marked = {mark: texts(ours, f".finding.{mark}") for mark in ("right", "wrong", "missed")}
    assert marked == {"right": ["Cardiomegaly"], "wrong": ["Pneumothorax"], "missed": ["Edema"]}
    assert texts(ours, ".sentence.right") == ["There is cardiomegaly."]
    assert texts(ours, ".sentence.wrong") == ["There is a pneumothorax."]
    assert texts(ours, ".sentence.retrieved") == ["No effusion."]
    assert texts(reference, ".finding") == ["Cardiomegaly", "Edema"]
    colours = {each.value_of_css_property("background-color") for each in find(ours, ".sentence")}
    assert len(colours) == 3


def test_html_in_a_report_a_table_or_a_setting_stays_text(page):
    assert page.execute_script("return window.ran") is None
    assert find(page, "b, img[src=x]") == []
    reference, _, other = find(page, ".study:nth-child(2) tr")
    assert " ".join(texts(reference, ".sentence")) == HOSTILE
    assert texts(other, ".sentence") == texts(page, "#table-templates td") == [HOSTILE]
    assert HOSTILE in texts(page, "#table-templates .note")
    assert texts(page, ".warnings li") == [f'Warning: other (seed 0) wrote "{HOSTILE}".']
    assert find(page, ".warned")[0].get_attribute("title") == f'wrote "{HOSTILE}"'
    assert "</script><script>" in texts(page, "#settings pre")[0]


@pytest.mark.parametrize("reference", ["", "There is cardiomegaly."])
def test_only_in_a_collection_of_labels_is_a_blank_observation_not_judged(
    browser, tmp_path, reference
):
    labels = {"study_id": ["S0"], **{name: [None] for name in OBSERVATIONS}}
    labels |= {"Cardiomegaly": [1], "Edema": [0]}
    OBSERVATION_LABELS.write(pd.DataFrame(labels), tmp_path / "true.parquet")
    stated = ["Cardiomegaly", "Edema", "Pneumothorax"]
    written = {"sentences": [[SENTENCES[name] for name in stated]], "origins": [["generated"] * 3]}
    browsed = browsed_studies(
        pd.DataFrame({"study_id": ["S0"], "findings": [reference], "fold": [0]}),
        None,
        {"S0": ["Cardiomegaly"]},
        {"ours": SystemReports(pd.DataFrame({"study_id": ["S0"], **written}), {"S0": stated})},
        PageSettings(),
        read_blank_observations(tmp_path / "true.parquet"),
    )
    heading = Heading({"references": "own.csv", "data": "real", "studies": 1})
    write_table(Table("Scores", [{"system": "ours"}]), heading, [tmp_path / "scores.json"])
    write_page([tmp_path / "scores.json"], [], browsed, {}, tmp_path / "index.html")
    browser.get((tmp_path / "index.html").as_uri())

    true, ours = find(browser, ".study tr")
    wrong = stated[1:] if reference else ["Edema"]
    assert texts(ours, ".finding.wrong") == wrong
    assert texts(ours, ".sentence.wrong") == [SENTENCES[name] for name in wrong]
    assert texts(ours, ".finding.unlabelled") == ([] if reference else ["Pneumothorax"])
    assert texts(true, "td")[0].strip() == (reference or "Labels alone")
    assert texts(browser, ".fold") == ["Fold 0"]
    assert texts(browser, "nav a") == ["scores", "studies"]
    assert (find(browser, "img"), browser.get_log("browser")) == ([], [])


def test_a_finding_in_the_wrong_lung_is_not_marked_right(browser, tmp_path):
    reference = "A left nodule. A right granuloma. A left effusion. An endotracheal tube."
    sentences = ["A right nodule and an endotracheal tube.", "A left granuloma.", "Left effusion."]
    written = {"study_id": ["S0"], "sentences": [sentences], "origins": [["generated"] * 3]}
    stated = {"S0": ["Lung Lesion", "Pleural Effusion", "Support Devices"]}
    browsed = browsed_studies(
        pd.DataFrame({"study_id": ["S0"], "findings": [reference]}),
        None,
        stated,
        {"ours": SystemReports(pd.DataFrame(written), stated)},
        PageSettings(),
    )
    heading = Heading({"references": "own.csv", "data": "real", "studies": 1})
    write_table(Table("Scores", [{"system": "ours"}]), heading, [tmp_path / "scores.json"])
    write_page([tmp_path / "scores.json"], [], browsed, {}, tmp_path / "index.html")
    browser.get((tmp_path / "index.html").as_uri())

    _, ours = find(browser, ".study tr")
    assert texts(ours, ".finding.side") == ["Lung Lesion", "granuloma"]
    assert texts(ours, ".finding.right") == ["Pleural Effusion", "Support Devices"]
    assert texts(ours, ".sentence.side") == sentences[:2]
    assert texts(ours, ".sentence.right") == sentences[2:]


def test_studies_past_the_limit_are_sampled_and_stay_in_order():
    sampled = [study["id"] for study in studies(max_studies=4)]
    assert len(sampled) == 4
    assert sampled == sorted(sampled, key=IDS.index) != IDS[:4]
