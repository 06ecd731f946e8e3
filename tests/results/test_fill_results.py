import math

import pytest
from fill_results import fill

from cxrgen.results.table import Estimate, Heading, Table
from cxrgen.results.table_files import write_result_table

PAGE = """Before.
<!-- {table: iu/scores, columns: [system, gain, F1], intervals: [gain], where: {system: [a, c]}} -->
An old table.
<!-- end -->
<!-- {summary: iu/scores} -->
<!-- end -->
<!-- {table: unrun/scores} -->
Kept.
<!-- end -->
"""


def test_places_get_the_runs_figures_and_those_of_an_unrun_cohort_stay(tmp_path):
    rows = [
        {"system": "a", "gain": Estimate(-0.02, -0.05, 10.5), "F1": Estimate(0.25, 0.2, 0.3)},
        {"system": "b", "gain": 1.0, "F1": 1.0},
        {"system": "c", "gain": math.nan},
    ]
    table, page = Table("Scores", rows, summary=["One.", "Two."]), tmp_path / "page.md"
    write_result_table(
        table, Heading({"data": "real"}), [tmp_path / "cohorts/iu/tables/scores.json"]
    )
    page.write_text(PAGE)
    fill(page, tmp_path)
    text = page.read_text().replace("\N{MINUS SIGN}", "-")
    assert "| a | -.020 (-.050 to 10.500) | .250 |\n| c |  |  |\n" in text
    assert ["An old table." in text, "One. Two." in text, "Kept." in text] == [False, True, True]


def test_nothing_of_a_patient_is_copied(tmp_path):
    (page := tmp_path / "page.md").write_text("<!-- {figure: iu/examples} -->\n<!-- end -->")
    with pytest.raises(SystemExit, match="patients' films"):
        fill(page, tmp_path)
