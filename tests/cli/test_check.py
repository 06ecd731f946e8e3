import numpy as np
import pandas as pd
import pytest
from dicoms import write_dicom
from PIL import Image
from typer.testing import CliRunner

import cxrgen
from cxrgen.artifacts.table_formats import write_table
from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.sources.manifest import parse_manifest

HEADER = "study,patient,image,view,split,report\n"
FAULTY = f"""Export
{HEADER}1,p,a.png,AP portable,train,"Clear.
Small."
1,p,a.png,AP portable,train,
2,q,b.png,knee,dev,Clear.

3,,gone.png,PA,,Clear.
4,p,cut.png,PA,test,Clear.
5,r,c.png,PA,,Clear, small.
,s,d.png,LAO,,Clear.
"""
IN_A_RUN = [
    "Rows 3, 4, 8: patient p is in more than one split: train and test",
    "Row 5: unknown view 'knee'",
    "Row 5: unknown split 'dev'",
    "Row 7: patient_id is empty",
    "Row 9: the header has 6 cells and this row has 7",
    "Row 10: study_id is empty",
    "Row 7: image file not found: gone.png",
    "Row 4: an earlier row is repeated",
    "Row 10: the view is neither frontal nor lateral",
]


@pytest.fixture(autouse=True)
def films(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        Image.linear_gradient("L").save(f"{name}.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:90])


def check(content, *options, encoding="utf-8"):
    with open("films.csv", "w", encoding=encoding) as file:  # noqa: PTH123
        file.write(content)
    return CliRunner().invoke(app, ["check", "films.csv", *options])


def test_check_and_a_run_list_every_problem_by_the_row_that_a_spreadsheet_shows(tmp_path):
    result = check(FAULTY)
    assert result.exit_code == 1
    assert [line for line in IN_A_RUN if line not in result.stdout] == []
    assert "Row 8: cut.png: unreadable image" in result.stdout
    assert "Errors: 6, bad input: 2." in result.stdout
    with pytest.raises(CxrgenError) as stopped:
        parse_manifest(tmp_path.relative_to(tmp_path) / "films.csv").problems.stop_at_errors()
    assert [line for line in IN_A_RUN if line not in str(stopped.value)] == []


def test_python_function_gives_the_commands_problems_and_prints_nothing(capsys):
    printed = check(FAULTY).stdout
    checked = cxrgen.check("films.csv")
    assert (checked["usable"], checked["text"] + "\n") == (False, printed)
    assert [len(checked[kind]) for kind in ("errors", "bad_input")] == [6, 2]
    assert checked["notes"][0].startswith("Row 4: an earlier row is repeated")
    assert capsys.readouterr() == ("", "")
    with pytest.raises(CxrgenError, match="no column 'Side'"):
        cxrgen.check("films.csv", columns={"view": "Side"})


def test_notes_alone_pass_and_quick_opens_no_film():
    content = HEADER + "1,p,cut.png,PA,,EXAM: Chest. FINDINGS: Clear.\n" * 2
    result = check(content, "--quick")
    assert result.exit_code == 0
    assert "1 studies, 1 films. It can be used." in result.stdout
    assert "parse_sections" not in result.stdout
    assert "parse_sections" in check(content, "--quick", "--no-parse-sections").stdout
    assert "parse_sections" not in check(content, "--quick", "--parse-sections").stdout
    assert check(content).exit_code == 1


def test_own_headings_and_encoding_serve_labels_too():
    content = "Nº;Sujet;Cliché;Diagnostic\n1;p;a.png;Edema\n"
    mapped = ["study=Nº", "patient=Sujet", "path=Cliché", "labels=Diagnostic"]
    options = ["--encoding", "cp1252", *(f"--column={pair}" for pair in mapped)]
    assert check(content, *options, encoding="cp1252").exit_code == 0
    assert "no reports and no labels" in check(content, *options[:-1], encoding="cp1252").stdout
    assert "--column NAME=HEADING" in check(content, *options[:2], encoding="cp1252").stderr


def test_predicting_needs_no_patient_and_reads_no_split():
    content = "study,image,split\n1,a.png,dev\n"
    assert check(content, "--for-predict").exit_code == 0
    assert all(words in check(content).stdout for words in ("no column 'patient_id'", "'dev'"))


def test_another_body_part_and_a_study_of_two_patients_are_bad_input():
    film = np.asarray(Image.linear_gradient("L"))
    write_dicom("ankle", film, 8, BodyPartExamined="ANKLE")
    for name in "xy":
        write_dicom(name, film, 8, PatientID=name)
    result = check("study,image\n1,ankle\n2,x\n2,y\n", "--for-predict")
    assert result.exit_code == 1
    assert "BodyPartExamined is 'ANKLE'" in result.stdout
    assert "x and y have different DICOM PatientIDs" in result.stdout


def test_workbook_is_checked(tmp_path):
    rows = {"study": [1, 2], "patient": 1, "image": ["a.png", "gone"], "report": "Clear."}
    write_table(pd.DataFrame(rows), tmp_path / "films.xlsx")
    assert "Row 3: image file not found" in CliRunner().invoke(app, ["check", "films.xlsx"]).stdout


@pytest.mark.parametrize("rows", [",,,,,A.\n", "1,p\n", "1,p,,,,A.\n", "1,p,a.png,LAO,,A.\n"])
def test_manifest_without_one_usable_row_fails_with_a_message(rows):
    result = check(HEADER + rows)
    assert (result.exit_code, type(result.exception)) == (1, SystemExit)
    assert "Row 2" in result.stdout


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--column=study", "NAME=HEADING"),
        ("--column=age=Age", "not one of the columns"),
        ("--column=path=", "cannot be left out"),
        ("--column=view=Side", "no column 'Side'"),
        ("--encoding=morse", "not an encoding"),
    ],
)
def test_wrong_option_is_named(option, cause):
    result = check(HEADER + "1,p,a.png,,,A.\n", option)
    assert result.exit_code == 1
    assert cause in result.stderr


def test_whole_reports_are_named_by_a_range_of_rows():
    whole = "FINDINGS: Clear. IMPRESSION: Normal."
    rows = f"1,p,a.png,PA,,{whole}\n1,p,b.png,LL,,\n2,q,c.png,PA,,{whole}\n3,r,d.png,PA,,Clear.\n"
    noted = check(HEADER + rows, "--no-parse-sections").stdout
    assert "  Rows 2-4: 2 of 3 reports have other sections" in noted


def test_whole_report_without_findings_is_noted_as_in_a_run():
    rows = "1,p,a.png,PA,,Patient: A. Quill IMPRESSION: Normal.\n2,q,b.png,PA,,Clear.\n"
    assert "Row 2: no findings section" in check(HEADER + rows, "--quick").stdout
