"""Each page of the manual opens with a command, which is run here in the folder of the demo.

CXRGEN_TEST_DEMO can name a folder in which the demo has been run already.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command
from workflows import cxrgen

from cxrgen import bundle
from cxrgen.cli.main import app

README = bundle.ROOT / "README.md"
PAGES = sorted((bundle.ROOT / "docs").glob("*.md"))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = Path(os.environ.get("CXRGEN_TEST_DEMO") or tmp_path_factory.mktemp("demo"))
    if not (folder / "results").exists():
        result = cxrgen(folder, "run")
        assert result.returncode == 0, result.stdout
    for name in ("examples", "benchmarks", "presets"):  # `make demo` runs in a checkout.
        if not (folder / name).exists():
            (folder / name).symlink_to(bundle.ROOT / name)
    return folder


def blocks(page):
    """Each one's language and text, with continued lines joined."""
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [(language, text.replace("\\\n", " ")) for language, text in found]


def pattern(shown):
    """Numbers differ between machines, and `...` stands for anything."""
    pieces = (re.split(r"[-+]?\d*\.?\d+", " ".join(part.split())) for part in shown.split("..."))
    return ".*".join(r"[-+]?[\d.,]+".join(map(re.escape, piece)) for piece in pieces)


@pytest.mark.slow
@pytest.mark.xdist_group("manual")
@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.stem)
def test_page_opens_with_a_command_and_what_it_prints(page, demo):
    language, text = blocks(page)[page == README]  # The README's first block makes the demo.
    assert (language, text[:2]) == ("console", "$ ")
    commands = re.findall(r"^\$ (.*)$", text, re.M)
    shown = [line for line in text.splitlines() if line.strip(" .") and line[:2] != "$ "]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-ec", "\n".join(commands)],
        cwd=demo,
        env=os.environ | {"PATH": path, "HF_HUB_OFFLINE": "1", "COLUMNS": "100"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    printed = [" ".join(line.split()) for line in result.stdout.splitlines()]
    unseen = [line for line in shown if not any(re.fullmatch(pattern(line), p) for p in printed)]
    assert shown
    assert unseen == [], result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_other_commands_name_options_presets_and_scripts_that_exist(page):
    text = "\n".join(text for _, text in blocks(page))
    files = re.findall(r"\b(?:benchmarks|examples)/[\w.]+\w", text)
    files += [f"presets/{name}.yaml" for name in re.findall(r"--preset ([\w-]+)", text)]
    assert [file for file in files if not (bundle.ROOT / file).exists()] == []
    commands = get_command(app).commands
    for name, rest in re.findall(r"^(?:\$ )?cxrgen (\w+)([^#|\n]*)", text, re.M):
        known = {flag for option in commands[name].params for flag in option.opts} | {"--help"}
        if name not in ("run", "store"):  # These pass options on, to Snakemake or a subcommand.
            assert set(re.findall(r" (--[\w-]+)", rest)) <= known
