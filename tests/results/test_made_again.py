"""Which tables and figures an edit of a copy of the source makes again."""

import re
import shutil
from functools import partial

import pytest

from cxrgen import bundle
from cxrgen.planning import outputs
from cxrgen.runtime.code import SOURCE_ROOT, code_digest

FUNCTIONS = [
    function
    for file in bundle.ROOT.glob("workflow/rules/*.smk")
    for function in re.findall(r'made_by\("(.+)"\)', file.read_text())
]


@pytest.mark.parametrize(
    ("file", "old", "new", "rules"),
    [
        ("hou/tables.py", "weighs fluency", "weighs style", {"tabulate_sweep"}),
        ("hou/tables.py", 'MEAN = "mean"', 'MEAN = "all"', {"tabulate_mlc", "tabulate_backbones"}),
        ("figures.py", "_LABEL_ROOM = 0.05", "_LABEL_ROOM = 0.1", {"plot_strictness"}),
    ],
)
def test_an_edit_reruns_only_the_rules_that_use_it(monkeypatch, tmp_path, file, old, new, rules):
    before = {function: outputs.made_by(function)["code"] for function in FUNCTIONS}
    ignore = shutil.ignore_patterns("__pycache__")
    edited = shutil.copytree(SOURCE_ROOT / "cxrgen", tmp_path / "cxrgen", ignore=ignore)
    edited = edited / "results" / file
    edited.write_text(edited.read_text().replace(old, new))
    monkeypatch.setattr(outputs, "code_digest", partial(code_digest, root=tmp_path))
    changed = [name for name, code in before.items() if outputs.made_by(name)["code"] != code]
    assert {function.partition(":")[2] for function in changed} == rules
