"""The two pages, made of made-up studies and opened from a file in headless Chromium."""

import base64
import json
import math
import os
import re
import shutil
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from documents import all_text, pdf_text, program
from PIL import Image
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import cxrgen
from cxrgen.errors import CxrgenError
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATION_LABELS, OBSERVATIONS, binarize
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.results.page.document import write_page
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import Estimate, Heading, Highlight, Table
from cxrgen.results.table_files import write_result_table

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
# Cardiomegaly is seen in the second cell from the top and the last from the left.
EVIDENCE = {
    HOSTILE: {"probability": 0.004, "map": np.ones((14, 14)).tolist()},
    "cardiomegaly": {"probability": 0.62, "map": np.outer([0, 1, 0, 0], [0, 0, 0, 1]).tolist()},
}
# A table far wider and longer than a screen or a sheet, with another number in each cell.
WIDE = [
    {"system": f"row{row}", "against": "its reports, shuffled"}
    | {f"column{n}": Estimate(n + row / 1000, -5, 50) for n in range(10, 34)}
    for row in range(30)
]
PROMPT = "Write a report like this one.\nMrs Quill has a kite in her left lung."
PHONE = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False}


def studies(evidence=EVIDENCE, **settings):
    """The references state TRUE, and `ours` STATED. The films of study N have brightness 20 N."""
    references = [" ".join(SENTENCES[name] for name in TRUE[study]) for study in IDS]
    references[1] = HOSTILE
    test = pd.DataFrame({"study_id": IDS, "findings": references, "image_row": range(11, -1, -1)})
    test["indication"] = ["Cough.", HOSTILE, "", *[None] * 9]
    films = np.full((12, 2, 64, 64), np.arange(220, -1, -20).reshape(12, 1, 1, 1), np.uint8)
    sentences = [["No effusion.", *(SENTENCES[name] for name in STATED[study])] for study in IDS]
    origins = [["retrieved", *["generated"] * len(STATED[study])] for study in IDS]
    ours = pd.DataFrame({"study_id": IDS, "sentences": sentences, "origins": origins})
    hostile = ours.assign(sentences=[[HOSTILE]] * 12, origins=[["generated"]] * 12)
    ours["evidence"] = [json.dumps(evidence), "", *[None] * 10]
    ours["not_assessed"] = [*[None] * 4, ["pneumothorax", "free_air"], *[None] * 7]
    systems = {"ours": SystemReports(ours[::-1], STATED), "other": SystemReports(hostile, NORMAL)}
    return browsed_studies(test, films, TRUE, systems, PageSettings(film_size=32, **settings))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("page")


@pytest.fixture(scope="module")
def page_file(tmp_path_factory, folder, made_up):
    rows = [
        {"system": "ours", "seed": 0, "CIDEr": Estimate(0.5, 0.25, 0.75), "METEOR": math.nan},
        {"system": "other", "seed": 0, "CIDEr": 0.0, "warning": f'wrote "{HOSTILE}"'},
        {"system": "theirs", "CIDEr": 0.9, "source": "Their paper."},
    ]
    highlights = [Highlight(0, "CIDEr", "best"), Highlight(0, "CIDEr", "above")]
    tables = {
        "language": Table("Language scores", rows, [], highlights, "Table 3 of Hou et al."),
        "templates": Table("Templates", [{"template": HOSTILE}, {"template": "=é"}], [HOSTILE]),
        "wide": Table("Wide", WIDE),
    }
    heading = Heading({"cohort": "own", "data": "synthetic", "studies": 12}, ["size is 8"])
    for name, table in tables.items():
        write_result_table(
            table, heading, [folder / f"{name}.{kind}" for kind in ("json", "csv", "tex")]
        )
    figures = {folder / "training.png": 30, folder / "examples.png": 900}
    for path, width in figures.items():
        Image.new("L", (width, 10)).save(path)
    scores = made_up(
        ["ours", HOSTILE],
        ["nearest"],
        values={("ours", 0, "cider"): 1.5, (HOSTILE, 0, "cider"): 0.5, ("nearest", 0, "cider"): 1},
        tests={("ours", 0, "nearest", "cider"): (0.5, 0.001, 0.01)},
    )
    systems = {
        "ours": {"method": "supervised", "decoder": "r2gen"},
        HOSTILE: {"method": "mine", "model": HOSTILE, "prompt": PROMPT, "film": "/Quill/a.png"},
        "nearest": {"method": "floor", "floor": "nearest"},
    }
    stored = [folder / f"{name}.json" for name in tables]
    write_page(scores, stored, [*figures], studies(), {"systems": systems}, folder / "index.html")
    # The results get passed on alone.
    return Path(shutil.copy(folder / "index.html", tmp_path_factory.mktemp("alone")))


@pytest.fixture(scope="module")
def studies_file(page_file, folder):
    return folder / "studies.html"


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


def opened(browser, file):
    """Whatever a test does on it, the console must stay empty."""
    browser.get_log("performance")
    browser.get(file.as_uri())
    yield browser
    assert browser.get_log("browser") == []


@pytest.fixture
def results(browser, page_file):
    yield from opened(browser, page_file)


@pytest.fixture
def page(browser, studies_file):
    yield from opened(browser, studies_file)


@pytest.fixture
def phone(browser):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", PHONE)
    yield
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


@pytest.fixture
def page_of_files(browser, made_up, tmp_path):
    """Opens the page that `cxrgen score` would make of these studies."""

    def open_page(browsed):
        heading = Heading({"references": "own.csv", "data": "real", "studies": 1})
        table = Table("Scores", [{"system": "ours"}], in_paper="Table 3 of Hou et al.")
        write_result_table(table, heading, [tmp_path / "scores.json"])
        scores = made_up(["ours"], ["constant"])
        write_page(scores, [tmp_path / "scores.json"], [], browsed, {}, tmp_path / "index.html")
        browser.get((tmp_path / "studies.html").as_uri())

    return open_page


def find(within, selector):
    return within.find_elements(By.CSS_SELECTOR, selector)


def read(within, selector, expression):
    """An expression of each element `e`, in one call to the browser."""
    driver, root = (within.parent, within) if hasattr(within, "parent") else (within, None)
    found = "[...(arguments[0] ?? document).querySelectorAll(arguments[1])]"
    return driver.execute_script(f"return {found}.map((e) => {expression})", root, selector)


def texts(within, selector):
    return read(within, selector, "e.textContent")


def boxes(within, selector):
    return read(within, selector, "e.getBoundingClientRect().toJSON()")


def shown(page):
    return texts(page, ".study h3"), *texts(page, "#count")


def click(page, selector):
    (target, *_) = find(page, selector)
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
    target.click()


def choose(page, **options):
    for menu, option in options.items():
        Select(page.find_element(By.NAME, menu)).select_by_visible_text(option)


def chosen(page):
    return list(filter(None, read(page, "#controls [name]", "e.value")))


def wait(page, condition):
    WebDriverWait(page, 30, poll_frequency=0.05).until(lambda _: condition())


def test_page_opens_on_the_verdict_and_explains_each_system(results):
    assert read(results, "section", "e.id")[:2] == ["verdict", "systems"]
    assert texts(results, ".summary strong") == ["ours beats the floor on CIDEr."]
    assert texts(results, "#systems > dl dt") == ["ours", HOSTILE, "nearest"]
    ours, plugged, floor = texts(results, "#systems > dl dd")
    assert ("R2Gen" in ours, "the method mine" in plugged, "most alike" in floor) == (True,) * 3


def test_plot_puts_each_interval_and_the_best_floor_where_the_axis_says(results):
    plot = find(results, ".plot")[-1]
    assert texts(plot, ".name") == ["ours", "nearest", HOSTILE]
    assert [value.strip() for value in texts(plot, ".value")] == ["1.500 ▲", "1.000", "0.500"]
    assert texts(plot, ".floor .name") == ["nearest"]
    ticks = list(map(float, texts(plot, ".axis text")))
    places = [box["left"] + box["width"] / 2 for box in boxes(plot, ".axis text")]

    def values(selector, *edges):
        drawn = [box[edge] for box in boxes(plot, selector) for edge in edges]
        return pytest.approx(list(np.interp(drawn, places, ticks)), abs=0.02)

    assert values(".interval", "left", "right") == [1, 2, 0.5, 1.5, 0, 1]
    assert values(".best-floor", "left") == [1, 1, 1]


def test_page_shows_each_table_with_its_intervals_warnings_sources_and_departures(results):
    assert texts(results, "#tables h3") == ["Language scores (Table 3 of Hou et al.)", "Wide"]
    assert [texts(row, "th, td") for row in find(results, "#table-language tr")] == [
        ["system", "CIDEr", "METEOR"],
        ["ours", "0.500\xa0▲ (0.250 to 0.750)", "missing"],
        ["other", "0.000", ""],
        ["theirs", "0.900", ""],
    ]
    weights = read(results, "#table-language td:nth-child(2)", "getComputedStyle(e).fontWeight")
    assert weights == ["700", "400", "400"]
    assert "better than the best floor" in texts(results, "#table-language .legend")[0]
    assert texts(results, ".warned th") == ["other"]
    assert texts(results, ".published th") == ["theirs"]
    assert "theirs: Their paper." in texts(results, "#table-language .note")
    assert texts(results, "#table-language details li") == ["size is 8"]
    assert "The data is synthetic" in find(results, ".caution")[0].text


@pytest.mark.parametrize(
    ("which", "name", "count"), [("results", "language.tex", 4), ("page", "templates.csv", 2)]
)
def test_downloads_are_the_tables_own_files(request, folder, tmp_path, which, name, count):
    page = request.getfixturevalue(which)
    behaviour = {"behavior": "allow", "downloadPath": str(tmp_path)}
    page.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
    wait(page, lambda: find(page, f"[download='{name}'][href]"))
    click(page, f"[download='{name}']")
    saved = tmp_path / name
    wait(page, lambda: saved.exists() and saved.stat().st_size)
    assert saved.read_bytes() == (folder / name).read_bytes()
    assert len(find(page, "[download]")) == count


def test_results_show_every_figure_but_that_of_films(results):
    assert read(results, "img", "e.naturalWidth") == [30]
    assert "epoch by epoch" in texts(results, "#figures figcaption")[0]


def test_studies_show_the_figure_of_examples_and_both_films_of_each_study(page):
    def widths(selector):
        return read(page, selector, "e.naturalWidth")

    assert widths("#figures img") == [900]
    assert "drawn at random" in texts(page, "#figures figcaption")[0]
    assert widths(".study img") == [32] * 10
    brightness = """return [...document.querySelectorAll(".study img")].map((film) => {
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.drawImage(film, 0, 0);
        return canvas.getImageData(0, 0, 1, 1).data[0];
    })"""
    assert page.execute_script(brightness)[::2] == pytest.approx([0, 20, 40, 60, 80], abs=2)


@pytest.mark.parametrize("which", ["results", "page"])
def test_navigation_and_list_of_tables_lead_to_every_section(request, which):
    page = request.getfixturevalue(which)
    links = read(page, "nav a[href^='#'], .contents a", "e.hash")
    assert sorted(links) == sorted(read(page, "section", "'#' + e.id"))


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


@pytest.mark.parametrize(
    ("address", "leads_to", "ids"),
    [
        ("?study=S7#studies", "studies.html", ["S7"]),
        ("?system=ours&outcome=wrong&observation=Pneumothorax", "studies.html", ["S0", "S7"]),
        ("#figure-examples", "studies.html", IDS[:5]),
        ("#table-templates", "studies.html", IDS[:5]),
        ("#studies", "index.html", []),
        ("?study=S7#table-language", "index.html", []),
        ("?from=mail", "index.html", []),
    ],
)
def test_address_of_the_results_that_asks_for_studies_leads_to_them(
    page, folder, address, leads_to, ids
):
    page.get((folder / "index.html").as_uri() + address)
    wait(page, lambda: page.current_url == (folder / leads_to).as_uri() + address)
    wait(page, lambda: shown(page)[0] == ids)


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


def test_paging_goes_through_every_study_and_stops_at_both_ends(page):
    assert shown(page) == (IDS[:5], "1 to 5 of 12")
    assert texts(page, "#pager :disabled") == ["Previous"]
    click(page, "#next")
    click(page, "#next")
    assert shown(page) == (IDS[10:], "11 to 12 of 12")
    assert texts(page, "#pager :disabled") == ["Next"]
    click(page, "#previous")
    assert shown(page) == (IDS[5:10], "6 to 10 of 12")


def test_filter_keeps_the_studies_with_an_observation_and_starts_at_the_first(page):
    click(page, "#next")
    choose(page, observation="Edema")
    assert shown(page) == (["S0", "S6", "S7", "S8", "S9"], "1 to 5 of 7")
    click(page, "#next")
    assert shown(page) == (["S10", "S11"], "6 to 7 of 7")
    choose(page, show="all")
    assert shown(page) == (["S0", *IDS[6:]], "1 to 7 of 7")


def test_filter_can_go_by_what_a_system_stated_got_right_got_wrong_or_missed(page):
    choose(page, observation="Pneumothorax")
    assert shown(page) == ([], "No study passes the filter")
    choose(page, system="ours")
    assert shown(page) == (["S0", "S7"], "1 to 2 of 2")
    choose(page, outcome="got right")
    assert shown(page)[0] == []
    choose(page, observation="Cardiomegaly")
    assert shown(page)[0] == ["S0"]
    choose(page, outcome="missed")
    assert shown(page)[0] == []
    choose(page, system="other")
    assert shown(page)[0] == ["S0"]
    choose(page, system="the reference", observation="anything", outcome="got wrong")
    assert (chosen(page), shown(page)[1]) == (["ours", "wrong"], "1 to 5 of 7")


def test_search_finds_ids_in_any_case_and_is_one_step_back(page):
    page.find_element(By.NAME, "search").send_keys(" s1", Keys.ENTER)
    assert shown(page) == (["S1", "S10", "S11"], "1 to 3 of 3")
    page.back()
    wait(page, lambda: shown(page)[1] == "1 to 5 of 12")
    assert chosen(page) == []


def test_an_id_is_found_though_a_filter_hides_it_and_in_a_link_of_any_case(page, studies_file):
    choose(page, observation="Edema")
    page.find_element(By.NAME, "search").send_keys("s3")
    assert shown(page) == (["S3"], "1 to 1 of 1, though the filter would hide them")
    page.find_element(By.NAME, "search").send_keys("3")
    assert shown(page) == ([], "No such study")
    page.get(f"{studies_file.as_uri()}?study=s1")
    assert shown(page)[0] == ["S1"]


def test_stepping_through_a_menu_is_one_step_back(page):
    page.find_element(By.NAME, "observation").send_keys(*[Keys.DOWN] * 3)
    assert chosen(page) == [OBSERVATIONS[2]]
    page.back()
    wait(page, lambda: chosen(page) == [])


def test_paging_from_below_leads_to_the_top_and_keeps_the_focus(page):
    focused = []
    for _ in range(2):
        find(page, "#lower-pager .next")[0].send_keys(Keys.ENTER)
        focused.append(page.switch_to.active_element.get_attribute("id"))
        assert 0 < boxes(page, "#pager")[0]["top"] < 200
    assert (shown(page)[0], focused) == (IDS[10:], ["next", "previous"])


def test_evidence_can_be_filtered_for_drawn_from_its_report_and_linked_to(page):
    choose(page, maps="only studies with some")
    assert shown(page)[0] == ["S0"]
    click(page, ".see button")
    for address in (page.current_url, *read(page, ".study h3 a", "e.href")):
        page.get("about:blank")
        page.get(address)
        assert strongest_cell(page, ".study") == (1, 3)


def test_controls_and_list_agree_after_back_and_reload_and_a_visit_elsewhere(page):
    choose(page, observation="Edema")
    click(page, "#next")
    second = (["Edema"], (["S10", "S11"], "6 to 7 of 7"))
    choose(page, observation="Cardiomegaly")
    page.back()
    wait(page, lambda: (chosen(page), shown(page)) == second)
    page.refresh()
    assert (chosen(page), shown(page)) == second
    click(page, "nav a[href='#tables']")
    page.get("about:blank")
    page.back()
    assert (chosen(page), shown(page)) == second
    click(page, "#clear")
    assert (chosen(page), shown(page)[1]) == ([], "1 to 5 of 12")


def test_link_to_a_study_opens_that_study_alone(page):
    link = read(page, ".study h3 a", "e.href")[1]
    click(page, ".study:nth-child(2) h3 a")
    assert (page.current_url, shown(page)[0]) == (link, ["S1"])
    page.get("about:blank")
    page.get(link)
    assert shown(page) == (["S1"], "1 to 1 of 1")
    assert boxes(page, ".study")[0]["top"] < page.execute_script("return innerHeight")


def test_address_that_names_what_the_page_lacks_shows_the_nearest_list(page, studies_file):
    page.get(f"{studies_file.as_uri()}?system=gone&outcome=wrong&observation=<b>&page=99&show=0")
    assert (chosen(page), shown(page)) == ([], (IDS[10:], "11 to 12 of 12"))


def strongest_cell(page, within):
    """The row and column, of four each, where the drawn map is least transparent."""
    (opacity,) = read(
        page,
        f"{within} .map",
        """(() => {
        const small = new OffscreenCanvas(16, 16).getContext("2d");
        small.drawImage(e, 0, 0, 16, 16);
        return [...small.getImageData(0, 0, 16, 16).data].filter((_, index) => index % 4 === 3);
    })()""",
    )
    assert boxes(page, f"{within} .map") == boxes(page, f"{within} img[alt^=Frontal]")
    assert len(set(opacity)) > 8  # It is blended, and not drawn in squares.
    return tuple(np.array(divmod(np.argmax(opacity), 16)) // 4)


def test_report_says_what_its_model_did_not_assess(page):
    assert read(page, ".study", "e.querySelectorAll('.not-assessed').length") == [0, 0, 0, 0, 1]
    assert texts(page, ".not-assessed") == ["Not assessed: pneumothorax, free air."]


def test_evidence_is_drawn_over_the_frontal_film_and_stays_when_it_is_enlarged(page):
    assert read(page, ".study", "e.querySelectorAll('.evidence').length") == [1, 0, 0, 0, 0]
    menu = Select(find(page, ".evidence select")[0])
    assert texts(page, ".evidence option") == [
        "none",
        "cardiomegaly (62%)",
        f"{HOSTILE} (under 1%)",
    ]
    menu.select_by_index(1)
    assert strongest_cell(page, ".study:first-child") == (1, 3)
    (caption,) = texts(page, ".map-caption")
    assert caption.startswith("ours gives cardiomegaly a probability of 62%.")
    assert "not the outline of a lesion" in caption
    click(page, ".film")
    assert strongest_cell(page, "dialog[open]") == (1, 3)
    assert texts(page, "dialog .map-caption") == [caption]
    Select(find(page, "dialog select")[0]).select_by_index(0)
    assert (find(page, ".map"), menu.first_selected_option.text) == ([], "none")


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ({"edema": {"probability": 0.5, "map": [[0, 1]]}}, "edema map: .*not square"),
        ({"edema": {"probability": 0.5, "map": []}}, "edema map: .*not square"),
        ({"edema": {"probability": 0.5, "map": [[2]]}}, "edema map: .*less than or equal to 1"),
        ({"edema": {"map": [[1]]}}, "edema probability"),
        ("edema", "its text"),
    ],
)
def test_evidence_that_cannot_be_drawn_is_refused_with_its_system_and_study(evidence, cause):
    with pytest.raises(CxrgenError, match=f"of ours for the study S0 cannot be drawn: {cause}"):
        studies(evidence)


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


def evaluated(kind):
    """The runs of a system that is right on most studies, and of a floor."""
    references = [SENTENCES[name] for name in SENTENCES] * 20
    true, columns = Labeler().label_all(references), {"reference": references}
    if kind == "folds":
        columns["fold"] = np.arange(80) // 16
    elif kind == "labels":
        true = pd.DataFrame(binarize(true), columns=OBSERVATIONS).astype("Int8")
        true[[name for name in OBSERVATIONS if name not in ("Edema", "Pneumothorax")]] = None
        columns["reference"] = ""
    for system, seed in product(("ours", "constant"), range(3 if kind == "seeds" else 1)):
        right = 80 - 2 * seed if system == "ours" else 0
        generated = references[:right] + [references[0]] * (80 - right)
        reports = pd.DataFrame({"study_id": map(str, range(80)), "generated": generated, **columns})
        yield Run(system, seed, reports, true, Labeler().label_all(generated))


@pytest.mark.parametrize(
    ("kind", "wanted", "rows"),
    [
        ("seeds", "spread between 3 runs", ["ours seed 0", "ours seed 2", "ours mean of 3"]),
        ("folds", "spread between 5 runs", ["ours", "constant floor"]),
        ("labels", "A perfect system would score 1.000 on macro F1.", ["ours", "constant floor"]),
    ],
)
def test_page_of_several_seeds_of_folds_or_of_labels_alone(
    browser, phone, tmp_path, monkeypatch, kind, wanted, rows
):
    monkeypatch.setenv("PATH", str(tmp_path))  # METEOR's Java would take most of the time.
    settings = ScoringSettings(tokens="r2gen", resamples=200)
    result = evaluate(list(evaluated(kind)), {"ours": ["constant"]}, settings, floors=["constant"])
    scores = Scores(result, ["ours"], ["constant"])
    tables, heading = (
        score_tables(scores),
        Heading({"references": "own", "data": "real", **scores.facts}),
    )
    for name, table in tables.items():
        write_result_table(table, heading, [tmp_path / f"{name}.json"])
    stored = [tmp_path / f"{name}.json" for name in tables]
    write_page(scores, stored, [], studies(), {}, tmp_path / "index.html")
    browser.get((tmp_path / "index.html").as_uri())
    (said,) = texts(browser, "#verdict")
    assert texts(browser, ".summary strong")[0].startswith("ours beats the floor on")
    assert wanted in said
    assert set(rows) <= set(texts(browser, "#table-clinical tbody th"))
    assert not re.search(
        r"\b(nan|None|undefined)\b", texts(browser, "main")[0].replace("undefined ratio", "")
    )
    assert read(browser, "html", "e.scrollWidth - e.clientWidth") == [0]
    assert browser.get_log("browser") == []


def test_page_of_score_leads_from_an_error_to_its_studies(browser, tmp_path):
    references = dict(zip(IDS, [SENTENCES["Edema"], SENTENCES["No Finding"]] * 6, strict=True))
    reports = references | {"S2": SENTENCES["No Finding"]}
    cxrgen.score(reports, references=references, output=tmp_path, tokens="r2gen", skip=["meteor"])
    browser.get((tmp_path / "index.html").as_uri())
    click(browser, "#table-errors a[href*='reports_1'][href*='missed']")
    wait(browser, lambda: shown(browser)[0] == ["S2"])
    assert (find(browser, "img"), browser.get_log("browser")) == ([], [])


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


def test_right_wrong_and_missed_findings_are_marked_with_their_sentences(page):
    reference, ours, _ = find(page, ".study:first-child tr")
    marked = {mark: texts(ours, f".finding.{mark}") for mark in ("right", "wrong", "missed")}
    assert marked == {"right": ["Cardiomegaly"], "wrong": ["Pneumothorax"], "missed": ["Edema"]}
    assert texts(ours, ".sentence.right") == ["There is cardiomegaly."]
    assert texts(ours, ".sentence.wrong") == ["There is a pneumothorax."]
    assert texts(ours, ".sentence.retrieved") == ["No effusion."]
    assert texts(reference, ".finding") == ["Cardiomegaly", "Edema"]
    colours = {
        sentence.value_of_css_property("background-color") for sentence in find(ours, ".sentence")
    }
    assert len(colours) == 3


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


@pytest.mark.parametrize("reference", ["", "There is cardiomegaly."])
def test_only_in_a_collection_of_labels_is_a_blank_observation_not_judged(
    browser, page_of_files, tmp_path, reference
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
        OBSERVATION_LABELS.read(tmp_path / "true.parquet"),
    )
    page_of_files(browsed)

    true, ours = find(browser, ".study tr")
    wrong = stated[1:] if reference else ["Edema"]
    assert texts(ours, ".finding.wrong") == wrong
    assert texts(ours, ".sentence.wrong") == [SENTENCES[name] for name in wrong]
    assert texts(ours, ".finding.unlabelled") == ([] if reference else ["Pneumothorax"])
    assert texts(true, "td")[0].strip() == (reference or "Labels alone")
    assert texts(browser, ".fold") == ["Fold 0"]
    assert texts(browser, "nav a") == ["Results", "Studies"]
    assert find(browser, "img") == []
    click(browser, "nav a")
    assert texts(browser, "nav a") == ["Verdict", "Systems", "Tables", "Studies"]
    assert [word for word in ("Hou", "paper") if word in texts(browser, "main")[0]] == []
    assert (find(browser, "img"), browser.get_log("browser")) == ([], [])


def test_a_finding_in_the_wrong_lung_is_not_marked_right(browser, page_of_files):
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
    page_of_files(browsed)

    _, ours = find(browser, ".study tr")
    assert texts(ours, ".finding.side") == ["Lung Lesion", "granuloma"]
    assert texts(ours, ".finding.right") == ["Pleural Effusion", "Support Devices"]
    assert texts(ours, ".sentence.side") == sentences[:2]
    assert texts(ours, ".sentence.right") == sentences[2:]
    for outcome, found in (("put on the wrong side", ["S0"]), ("got right", [])):
        choose(browser, observation="Lung Lesion", outcome=outcome)
        assert shown(browser)[0] == found


def test_studies_past_the_limit_are_sampled_and_stay_in_order():
    sampled = [study["id"] for study in studies(max_studies=4)]
    assert len(sampled) == 4
    assert sampled == sorted(sampled, key=IDS.index) != IDS[:4]


def test_card_shows_the_indication_where_there_is_one(page):
    shown = [element.text for element in page.find_elements(By.CSS_SELECTOR, ".study .indication")]
    assert shown == ["Indication: Cough.", f"Indication: {HOSTILE}"]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("system=ours&finding=edema&error=missed", 7),
        ("system=ours&finding=pneumothorax&error=invented", 2),
        ("system=ours&error=right", 1),
        ("system=other&finding=pneumothorax", 0),
    ],
)
def test_link_from_the_table_of_errors_shows_those_studies(page, studies_file, query, count):
    page.get(f"{studies_file.as_uri()}?{query}&show=all#studies")
    assert len(find(page, "article.study")) == count
