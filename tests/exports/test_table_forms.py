import pandas as pd
import pytest

from cxrgen.artifacts.table_formats import write_table
from cxrgen.cohorts.split_file import read_split_file
from cxrgen.exports.join import reports_for
from cxrgen.exports.rows import ExportSettings

STUDIES = pd.DataFrame({"study_id": ["7", "9"]})


def test_reports_are_read_from_a_workbook(tmp_path):
    rows = {"study_id": [9, None, 7], "score": [0.5, None, 1], "prediction": ["B.", None, "A."]}
    write_table(pd.DataFrame(rows), tmp_path / "mine.xlsx")
    joined = reports_for(tmp_path / "mine.xlsx", ExportSettings(), STUDIES)
    assert (joined.reports, joined.warnings) == (["A.", "B."], [])


def test_reports_and_their_order_are_read_in_the_encoding_that_is_set(tmp_path):
    (tmp_path / "mine.csv").write_text("5 cm².\nA.\n", "utf-16")
    (tmp_path / "ids.txt").write_text("9\n7\n", "utf-16")
    settings = ExportSettings(order=tmp_path / "ids.txt", encoding="utf-16")
    assert reports_for(tmp_path / "mine.csv", settings, STUDIES).reports == ["A.", "5 cm²."]


def test_value_that_reads_report_loses_no_row(tmp_path):
    (tmp_path / "mine.csv").write_text("id,type,text\n7,Note,A.\n9,Report,B.\n")
    assert reports_for(tmp_path / "mine.csv", ExportSettings(), STUDIES).reports == ["A.", "B."]


@pytest.mark.parametrize("suffix", [".xlsx", ".json", ".parquet"])
def test_split_file_can_be_any_kind_of_table(tmp_path, suffix):
    write_table(STUDIES.assign(split=["train", "test"]), path := tmp_path / f"split{suffix}")
    assert read_split_file(path) == {"7": "train", "9": "test"}
