"""That figures and the page are made of the right files. tests/results checks what is drawn."""

import base64
import json
import re

import pytest
from documents import all_text, pdf_text

from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.text.sentences import split_sentences

pytestmark = pytest.mark.xdist_group("workflow")


def figure_text(run, name):
    folder = run.through(f"plot_{name}").cohort / "figures"
    assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    text = pdf_text(folder / f"{name}.pdf")
    assert "The data is synthetic" in text
    return text


def test_plot_discriminators_draws_both_discriminators(tiny):
    text = figure_text(tiny, "discriminators")
    assert [w for w in ("fluency, validation", "accuracy, validation") if w not in text] == []


def test_plot_training_draws_the_base_and_the_listed_arl_systems(tiny):
    text = figure_text(tiny, "training")
    assert "no-arl, validation" in text
    assert set(re.findall(r"\w+-arl|arl-\w+|hrgr?\b", text)) == {"no-arl", "full-arl"}


def test_plot_rewards_draws_only_the_systems_that_have_a_learnt_reward(tiny):
    assert re.findall(r"\w+-arl|arl-\w+|hrgr?\b", figure_text(tiny, "rewards")) == ["full-arl"]


def test_plot_ablation_prints_the_macro_scores_of_the_ablation_and_the_floors(tiny):
    printed = re.findall(r"\b\d\.\d{3}\b", figure_text(tiny, "ablation"))
    expected = [
        f"{tiny.scores()[system, f'{ratio}_macro']:.3f}"
        for ratio in ("precision", "recall", "f1")
        for system in ("no-arl", "full-arl", "constant", "nearest")
    ]
    assert [n for n in printed if n in expected] == expected


def test_plot_sweep_has_a_tick_at_each_lambda(tiny):
    assert figure_text(tiny, "sweep").count("0.5 1.0 lambda") == 2


def test_plot_examples_shows_test_studies_with_their_reference_and_both_systems_reports(tiny):
    text = figure_text(tiny, "examples")
    shown = re.split(r"(CXR\d+)", text)[1:]
    assert len(shown) == 2 * 4
    for study, panel in zip(shown[::2], shown[1::2], strict=True):
        base, reinforced = (tiny.reports(name).loc[study] for name in ("no-arl", "full-arl"))
        assert base["reference"] in panel
        assert base["generated"] in panel
        assert reinforced["generated"] in panel


def test_write_page_holds_every_table_and_figure(tiny):
    cohort = tiny.through("write_page").cohort
    page = (cohort / "index.html").read_text() + (cohort / "studies.html").read_text()
    tables = {path.stem for path in (tiny.cohort / "tables").glob("*.csv")}
    assert set(re.findall(r'id="table-(\w+)"', page)) == tables
    figures = dict(re.findall(r'id="figure-(\w+)" src="data:image/png;base64,([^"]+)"', page))
    assert {name: base64.b64decode(image) for name, image in figures.items()} == {
        path.stem: path.read_bytes()
        for path in (tiny.cohort / "figures").glob("*.png")
        if path.stem != "strictness"  # The cohort does not list `grounded`.
    }


def test_results_hold_no_id_report_or_film_of_any_study(tiny):
    cohort = tiny.through("write_page").cohort
    held, samples = all_text(cohort / "index.html"), tiny.cohort_table("samples")
    sentences = {sentence for text in samples["findings"] for sentence in split_sentences(text)}
    assert [sentence for sentence in sentences if sentence in held] == []
    assert re.findall(r"\bCXR\d+\b", held) == []
    assert "image/jpeg" not in held
    assert base64.b64encode((cohort / "figures/examples.png").read_bytes()).decode() not in held


def test_write_page_gives_each_test_study_each_systems_own_report_and_findings(tiny):
    page = (tiny.through("write_page").cohort / "studies.html").read_text()
    studies = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    assert [study["id"] for study in studies] == list(tiny.split("test")["study_id"])

    def stated(system, side, study):
        labels = tiny.cohort_table(f"report_labels/{system}/seed0/{side}").set_index("study_id")
        present = labels.loc[study, list(OBSERVATIONS)].isin([1, -1])
        return list(present.index[present])

    for study in studies:
        assert study["findings"] == stated("no-arl", "reference", study["id"])
        assert len(study["reports"]) == 6
        for report in study["reports"]:
            text = " ".join(sentence for sentence, *_ in report["sentences"])
            assert text == tiny.reports(report["system"])["generated"][study["id"]]
            assert report["findings"] == stated(report["system"], "generated", study["id"])
