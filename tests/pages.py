"""Made-up studies for the results pages, and ways to read and use a page in a browser."""

import json

import numpy as np
import pandas as pd
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from cxrgen.results.page.studies import SystemReports, browsed_studies
from cxrgen.results.settings import PageSettings
from cxrgen.results.table import Estimate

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


def opened(browser, file):
    """Whatever a test does on it, the console must stay empty."""
    browser.get_log("performance")
    browser.get(file.as_uri())
    yield browser
    assert browser.get_log("browser") == []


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
