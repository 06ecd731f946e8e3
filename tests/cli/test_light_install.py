"""`label` and `score` with only envs/light.txt importable. .ci/wheel makes the real install."""

import json
from importlib.metadata import packages_distributions, requires

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from workflows import execute

from cxrgen import bundle

PROGRAM = """
import json, sys
hidden, commands = map(json.loads, sys.argv[1:])
sys.modules.update({name: None for name in hidden if name not in sys.modules})
from cxrgen.cli.main import app
for words in commands:
    try:
        app(words.split())
    except SystemExit as end:
        print("status", end.code)
"""


def light_install():
    lines = (bundle.ROOT / "envs/light.txt").read_text().splitlines()
    found, pending = {"cxrgen"}, [line for line in lines if not line.startswith("#")]
    while pending:
        needed = Requirement(pending.pop())
        name = canonicalize_name(needed.name)
        if name not in found and (not needed.marker or needed.marker.evaluate({"extra": ""})):
            found.add(name)
            pending += requires(name) or []
    return found


def test_label_and_score_work_and_run_says_what_to_install(tmp_path):
    light = light_install()
    hidden = [
        module
        for module, owners in packages_distributions().items()
        if light.isdisjoint(map(canonicalize_name, owners))
    ]
    assert {"torch", "snakemake", "matplotlib", "sklearn"} <= set(hidden)
    (tmp_path / "in.csv").write_text("reference,generated\nEdema.,No edema.\nClear lungs.,Edema.\n")
    commands = [
        "label in.csv --column generated --findings --explain --output labels.csv",
        "score in.csv --skip meteor --tokens r2gen --per-study each.csv --output page",
        "run",
    ]
    output = execute(tmp_path, "-c", PROGRAM, json.dumps(hidden), json.dumps(commands)).stdout
    assert [line[7:] for line in output.splitlines() if line[:7] == "status "] == [*"001"], output
    assert "which the light install lacks" in output
    assert "Traceback" not in output
