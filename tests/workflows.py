"""Runs of the real workflow on tiny input."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from cxrgen import bundle

SOURCE = "results/sources/phantom"
COHORT = "results/cohorts/demo"


def execute(folder, *command, **environment):
    """Run a Python command in `folder`, with stderr joined to stdout and the hub out of reach."""
    fixed = {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
    return subprocess.run(
        [sys.executable, *map(str, command)],
        cwd=folder,
        env={**os.environ, **fixed, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def snakemake(folder, *arguments, **environment):
    options = ["--snakefile", bundle.ROOT / "Snakefile", "--directory", folder, "--cores", 1]
    return execute(folder, "-m", "snakemake", *arguments, *options, **environment)


def cxrgen(folder, *arguments, **environment):
    program = "from cxrgen.cli.main import app; app()"
    return execute(folder, "-c", program, *arguments, **environment)


def planned_rules(output):
    return set(re.findall(r"^(?:local)?rule (\w+):$", output, re.MULTILINE))


def planned_files(output):
    lines = re.findall(r"^ +output: (.*)$", output, re.MULTILINE)
    return {path for line in lines for path in line.split(", ")}


class SteppedRun:
    """Builds one rule at a time, in the order of `steps`, and only as far as a test asks."""

    def __init__(self, folder, settings, steps):
        self.folder, self.settings, self.steps = folder, settings, steps
        self.source, self.cohort = folder / SOURCE, folder / COHORT
        self.results = {}
        (folder / "settings.yaml").write_text(yaml.safe_dump(settings))

    def through(self, last):
        steps = list(self.steps)
        for step in steps[: steps.index(last) + 1]:
            rule = step.split()[0]
            if step not in self.results:
                self.results[step] = self.snakemake(*self.steps[step], "--allowed-rules", rule)
            result = self.results[step]
            assert result.returncode == 0, result.stdout
            assert planned_rules(result.stdout) == {rule}, result.stdout
        return self

    def snakemake(self, *arguments):
        settings = ["--configfile", self.folder / "settings.yaml"]
        return snakemake(self.folder, *arguments, *settings, PYTHONHASHSEED="1")

    def source_table(self, name):
        return pd.read_parquet(self.source / f"{name}.parquet")

    def cohort_table(self, name):
        return pd.read_parquet(self.cohort / f"{name}.parquet")

    def csv(self, name):
        return pd.read_csv(self.cohort / "tables" / f"{name}.csv")

    def scores(self, group=""):
        """By system and metric."""
        return self.cohort_table(f"{group}scores").set_index(["system", "metric"])["value"]

    def reports(self, system):
        return self.cohort_table(f"reports/{system}/seed0").set_index("study_id")

    @property
    def mlc(self):
        """The folder of the MLC stage, within the cohort's."""
        return Path(self.steps["train_mlc"][0]).parent.relative_to(COHORT)

    @property
    def gridded(self):
        """The name of the system that the backbone grid adds."""
        return Path(self.steps["fit_model"][-1]).parent.name

    def truth(self):
        """What was drawn, by study."""
        return self.source_table("drawn/truth").set_index("study_id")

    def split(self, name):
        return self.cohort_table("samples").query("split == @name").reset_index(drop=True)
