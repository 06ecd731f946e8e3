import pandas as pd
import pytest

from cxrgen.metrics.hrgr import AbnormalityTerms, hit_rates
from cxrgen.results.hrgr_tables import abnormality_table, automatic_table, template_table
from cxrgen.results.published import published
from cxrgen.results.table import show

LARGE, AIR, CLEAR = "There is cardiomegaly.", "There is a pneumothorax.", "No pneumothorax."
REPORTS = pd.DataFrame(
    {
        "reference": [LARGE, CLEAR, AIR, CLEAR],
        "generated": [LARGE, LARGE, CLEAR, CLEAR],
        "origins": [["retrieved", "generated", "generated"], ["retrieved"], [], ["generated"]],
    }
)


def abnormalities(scores, hits):
    reports = dict.fromkeys(scores.runs, REPORTS)
    table = abnormality_table(scores, reports, AbnormalityTerms([LARGE, AIR]), hits, 20, {})
    return {(row["system"], row["seed"]): row for row in table.rows}


def test_retrieved_is_a_share_of_sentences_and_missing_if_there_are_none(made_up):
    reports = {("ours", 0): REPORTS, ("silent", 0): REPORTS.iloc[[2]]}
    rows = automatic_table(made_up(["ours", "silent"]), reports, {}).rows
    assert [show(row["retrieved"]) for row in rows] == ["0.400", "missing"]


def test_published_rows_of_one_paper_share_one_note(made_up):
    table = automatic_table(made_up(), {("ours", 0): REPORTS}, published("iu"))
    assert (table.rows[-1]["system"], table.rows[-1]["CIDEr"]) == ("HRGR-Agent (published)", 0.343)
    (note,) = table.sources
    assert "CoAtt (published), HRGR-Agent (published): Li et al. 2018" in note


def test_precision_and_afp_are_means_over_the_terms(made_up):
    row = abnormalities(made_up(), {})["ours", 0]
    # Cardiomegaly is written twice in four reports, once wrongly. Pneumothorax never is.
    assert (row["precision"].value, row["AFP"].value) == pytest.approx((0.5 / 2, 0.25 / 2))


def test_hit_is_missing_without_sheets(made_up):
    assert show(abnormalities(made_up(), {})["ours", 0]["Hit"]) == "missing"


def test_hit_of_filled_in_sheets_reaches_the_rated_systems_first_seed(made_up, tmp_path):
    key = pd.DataFrame(
        {"item": list("iijj"), "column": list("ABAB"), "system": ["ours", "mvh", "mvh", "ours"]}
    )
    (tmp_path / "one.csv").write_text("item,best\ni,A\nj,B\n")
    (tmp_path / "two.csv").write_text("item,best\ni,B\nj,none\n")
    hits = hit_rates([tmp_path / "one.csv", tmp_path / "two.csv"], key, 20)
    rows = abnormalities(made_up(floors=["random"], seeds=[3, 4]), hits)
    shown = {run: show(row["Hit"]).split()[0] for run, row in rows.items()}
    assert {run: hit for run, hit in shown.items() if hit != "missing"} == {
        ("ours", 3): "0.500",
        ("mvh", 3): "0.250",
    }


def test_template_is_shown_by_its_three_commonest_variants_unless_few_patients_have_them():
    sentences = ["Aa.", "Bb.", "Cc.", "Dd.", "Ee."]
    templates = pd.DataFrame(
        {"template": [0] * 4 + [1], "sentence": sentences, "template_reports": [30] * 4 + [10]}
    )
    findings = ["aa. BB."] * 30 + ["Cc. Dd. Ee."] * 10
    training = pd.DataFrame({"patient_id": range(40), "findings": findings})
    assert template_table(templates, training).cells == [
        ["Aa.", "30", "0.750", "4", "Bb. / Cc."],
        ["Ee.", "10", "0.250", "1", ""],
    ]
    # The last ten reports are of four patients.
    rare = template_table(templates, training.assign(patient_id=[*range(33), *[33] * 7]))
    assert [(row[0], row[-1]) for row in rare.cells] == [("Aa.", "Bb."), ("(withheld)", "")]
