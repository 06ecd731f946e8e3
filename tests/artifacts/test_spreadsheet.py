import csv

import pandas as pd
import pytest

from cxrgen.artifacts.spreadsheet import write_csv


def rows(folder, frame):
    write_csv(frame, folder / "table.csv")
    with (folder / "table.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "-1+1"])
def test_text_that_would_run_as_a_formula_is_defused_in_cells_and_headings(tmp_path, text):
    assert rows(tmp_path, pd.DataFrame({text: [text]})) == [[f"'{text}"], [f"'{text}"]]


@pytest.mark.parametrize("text", ["-1", "-0.5", "a = b", 'two\nlines, "quoted"', "5 µm"])
def test_other_text_is_written_as_it_is(tmp_path, text):
    assert rows(tmp_path, pd.DataFrame({"text": [text]})) == [["text"], [text]]


def test_labels_stay_whole_numbers_beside_gaps(tmp_path):
    frame = pd.DataFrame({"label": pd.array([-1, None], "Int8"), "text": [None, "a"]})
    assert rows(tmp_path, frame)[1:] == [["-1", ""], ["", "a"]]
