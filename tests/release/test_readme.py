"""The README's commands, as they are written there. Those that train are only planned.

It lies here for the released run's model and films. .ci/wheel runs the demo and the installs.
"""

import json
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dicoms import write_dicom
from PIL import Image
from typer.testing import CliRunner
from workflows import COHORT, cxrgen, planned_rules

from cxrgen import bundle
from cxrgen.cli.main import app

BLOCKS = re.findall(r"^```sh\n(.*?)^```", (bundle.ROOT / "README.md").read_text(), re.S | re.M)
LINES = [line for block in BLOCKS for line in block.replace("\\\n", " ").splitlines()]
COMMANDS = [words for line in LINES if (words := shlex.split(line, comments=True))]
REPORTS = {"CXR1": "Mild cardiomegaly.", "CXR2": "The lungs are clear.", "CXR3": "Left effusion."}


def commands(program):
    return [words[1:] for words in COMMANDS if Path(words[0]).name == program]


@pytest.fixture
def folder(tmp_path, monkeypatch, released_run, released_predictions):
    """With each file that the README names."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", "")  # No Java, since METEOR takes seconds to start.
    Path("outputs.json").write_text(json.dumps(REPORTS))
    test = [{"id": name, "report": text, "image_path": []} for name, text in REPORTS.items()]
    Path("annotation.json").write_text(json.dumps({"train": [], "val": [], "test": test}))
    pd.DataFrame({"report": list(REPORTS.values())}).to_csv("reports.csv", index=False)
    films = next(iter(released_predictions["studies"].values()))
    for view, path in films.items():
        write_dicom(Path(f"{view}.dcm"), np.array(Image.open(released_run / path).convert("L")), 8)
    rows = [("CXR1", f"{view}.dcm", view, REPORTS["CXR1"]) for view in films]
    manifest = pd.DataFrame(rows, columns=["study", "image", "view", "findings"])
    manifest.to_csv("manifest.csv", index=False)
    Path("results/cohorts").mkdir(parents=True)
    Path("results/cohorts/iu").symlink_to(released_run / COHORT)


def test_every_command_is_of_a_kind_that_is_tried():
    programs = {Path(words[0]).name for words in COMMANDS}
    assert {"make", "cxrgen"} <= programs <= {"make", "cxrgen", "source", "pip"}
    for words in commands("pip"):
        assert [
            word for word in words if word.endswith(".txt") and not (bundle.ROOT / word).exists()
        ] == []


@pytest.mark.parametrize("words", commands("make"), ids=" ".join)
def test_make_knows_the_target(words):
    subprocess.run(["make", "--dry-run", *words], cwd=bundle.ROOT, check=True)


@pytest.mark.slow
@pytest.mark.parametrize("words", [w for w in commands("cxrgen") if w[0] == "run"], ids=" ".join)
def test_run_is_planned_to_the_page(words, tmp_path):
    result = cxrgen(tmp_path, *words, "--dry-run")
    assert result.returncode == 0, result.stdout
    assert "write_page" in planned_rules(result.stdout)


@pytest.mark.parametrize("words", [w for w in commands("cxrgen") if w[0] != "run"], ids=" ".join)
def test_other_command_gives_its_answer(words, folder):
    before = set(Path().iterdir())
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert result.stdout.strip() or set(Path().iterdir()) - before
