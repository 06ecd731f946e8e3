"""The page of results: its verdict, plot, tables and figures."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pages import HOSTILE, IDS, SENTENCES, boxes, click, find, read, shown, studies, texts, wait

import cxrgen
from cxrgen.labels.labeler import Labeler
from cxrgen.labels.observations import OBSERVATIONS, binarize
from cxrgen.metrics.evaluation import Run, evaluate
from cxrgen.metrics.settings import ScoringSettings
from cxrgen.results.page.document import write_page
from cxrgen.results.score_tables import score_tables
from cxrgen.results.scores import Scores
from cxrgen.results.table import Heading
from cxrgen.results.table_files import write_result_table

pytestmark = pytest.mark.xdist_group("page")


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


@pytest.mark.parametrize("which", ["results", "page"])
def test_navigation_and_list_of_tables_lead_to_every_section(request, which):
    page = request.getfixturevalue(which)
    links = read(page, "nav a[href^='#'], .contents a", "e.hash")
    assert sorted(links) == sorted(read(page, "section", "'#' + e.id"))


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
