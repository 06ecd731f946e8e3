import re
from pathlib import Path

from cxrgen import bundle


def names(pattern, files):
    return {name for file in files for name in re.findall(pattern, file.read_text(), re.MULTILINE)}


def test_every_rule_has_a_test_named_after_it():
    """The Snakefile's own rules are named targets, which make nothing."""
    rules = names(r"^ *(?:rule|checkpoint) (\w+):", (bundle.ROOT / "workflow").rglob("*.smk"))
    tests = names(r"^def test_(\w+)\(", Path(__file__).parent.glob("test_*.py"))
    assert "train_mlc" in rules
    assert {rule for rule in rules if not any(t.startswith(f"{rule}_") for t in tests)} == set()
