"""What the command and the package say of themselves."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import cxrgen
from cxrgen import bundle
from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.planning.outputs import PAPER_TARGETS


@pytest.fixture
def say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, words, catch_exceptions=False)


def test_version_is_that_of_the_project_and_of_its_citation(say):
    version = tomllib.loads((bundle.ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert say("--version").stdout == f"cxrgen {version}\n"
    assert yaml.safe_load((bundle.ROOT / "CITATION.cff").read_text())["version"] == version


def test_help_names_every_preset_and_target(say):
    text = " ".join(say("run", "--help").stdout.split())
    words = set(re.findall(r"[\w-]+", text))
    for kind, first, last in re.findall(r"([a-z]+)(\d) to \1(\d)", text):
        words |= {f"{kind}{number}" for number in range(int(first), int(last) + 1)}
    presets = [path.stem for path in (bundle.ROOT / "presets").glob("*.yaml")]
    rules = re.findall(r"^rule (\w+):", (bundle.ROOT / "Snakefile").read_text(), re.MULTILINE)
    assert {*presets, *PAPER_TARGETS, *rules, "--cores", "--dry-run"} - words == {"all"} - words


def test_settings_have_the_values_of_a_run_here_and_their_meanings(say):
    Path("config.yaml").write_text("cohorts: {iu: {selection: {min_sentences: 4}}}")
    lines = say("settings", "MIN_SENT", "--preset", "iu-cpu").stdout.splitlines()
    meaning = '  # 4 reads the paper\'s "more than three" strictly.'
    assert f"cohort_defaults.selection.min_sentences: 3{meaning}" in lines
    assert f"cohorts.iu.selection.min_sentences: 4{meaning}" in lines
    assert all("min_sentences" in line for line in lines)
    Path("config.yaml").unlink()
    assert "sources.mimic.mesh.mti_timeout: 900  # Seconds" in say("settings", "wait for").stdout


def test_every_listed_setting_can_be_given_back_to_set(say):
    listing = say("settings").stdout
    values = yaml.safe_load(listing)
    assert (values["device"], values["cohort_defaults.seeds"]) == ("auto", [0])
    lines = (line.partition("  # ")[0] for line in listing.splitlines() if line[0] != "#")
    options = [f"--set={line.replace(': ', '=', 1)}" for line in lines]
    assert say("settings", *options).stdout == listing


@pytest.mark.parametrize(
    ("words", "message"),
    [(["zzz"], "No setting has 'zzz'"), (["--set", "devise=cpu"], "devise: there is no such")],
)
def test_settings_names_what_it_cannot_find(say, words, message):
    result = say("settings", *words)
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_import_loads_nothing_until_a_name_is_used():
    program = "import sys, cxrgen.cli.main; sys.exit(bool({'pandas', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
    for name in ("label", "score", "predict", "check", "Predictor", "read_study"):
        assert (getattr(cxrgen, name).__name__, name in dir(cxrgen)) == (name, True)
    assert not hasattr(cxrgen, "other")


def test_label_gives_the_commands_columns_under_the_tables_index(say):
    table = pd.DataFrame({"report": ["Mild cardiomegaly.", None, "No edema."]}, index=[7, 3, 5])
    table.assign(id=1).to_csv("in.csv", index=False)
    assert say("label", "in.csv", "-o", "out.csv", "--findings").exit_code == 0
    with pytest.warns(UserWarning, match="1 of 3 reports could not be read"):
        labels = cxrgen.label(table, findings=True)
    assert (list(labels.index), labels.loc[7, "Cardiomegaly"]) == ([7, 3, 5], 1)
    labels.to_csv("mine.csv", index=False)
    written = pd.read_csv("out.csv").drop(columns=["report", "id"])
    pd.testing.assert_frame_equal(pd.read_csv("mine.csv"), written, check_dtype=False)
    assert list(cxrgen.label("No edema.")["Edema"]) == [0]


@pytest.mark.parametrize(
    ("reports", "message"),
    [(__file__, "is a file"), (["No edema.", 3], "one is 3"), (pd.DataFrame(), "no column")],
)
def test_label_refuses_what_is_not_reports(reports, message):
    with pytest.raises(CxrgenError, match=message):
        cxrgen.label(reports)
