"""The results pages of a made-up run, open in a browser."""

import math
import os
import shutil
from pathlib import Path

import pytest
from documents import program
from pages import FLAGS, HOSTILE, PHONE, PROMPT, WIDE, opened, studies
from PIL import Image
from selenium import webdriver

from cxrgen.results.page.document import write_page
from cxrgen.results.table import Estimate, Heading, Highlight, Table
from cxrgen.results.table_files import write_result_table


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
