"""The page of studies: paging, filters, links, marks and evidence."""

import numpy as np
import pandas as pd
import pytest
from pages import (
    HOSTILE,
    IDS,
    SENTENCES,
    boxes,
    choose,
    chosen,
    click,
    find,
    read,
    shown,
    studies,
    texts,
    wait,
)
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from cxrgen.errors import CxrgenError
from cxrgen.labels.observations import OBSERVATION_LABELS, OBSERVATIONS
from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.settings import PageSettings

pytestmark = pytest.mark.xdist_group("page")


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
