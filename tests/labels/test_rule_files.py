import shutil

import pytest

from cxrgen.errors import CxrgenError
from cxrgen.labels.engine.phrases import expand
from cxrgen.labels.engine.rule_files import DEFAULT_RULES
from cxrgen.labels.labeler import Labeler


@pytest.fixture
def rules(tmp_path):
    return shutil.copytree(DEFAULT_RULES, tmp_path / "rules")


def test_phrase_expands_to_every_wording():
    assert set(expand("(a|b(c|d)) xs?")) == {"a x", "a xs", "bc x", "bc xs", "bd x", "bd xs"}


def test_own_rules_replace_the_built_in_ones(rules):
    (rules / "observations.yaml").write_text("observations: {Edema: [{phrases: wet lungs}]}")
    (rules / "cues.yaml").write_text("denial: {before: sans}")
    texts = ["Wet lungs.", "Sans wet lungs.", "Edema."]
    assert [Labeler(rules).label(text)["Edema"] for text in texts] == [1, 0, None]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cues", "", "must hold the keys"),
        ("cues", "denial: [", "not valid YAML"),
        ("cues", "denail: {}", "denail"),
        ("cues", "denial: {}\ndenial: {}", "on line 1 and on line 2"),
        ("cues", "denial: {before: [true]}", "in quotes"),
        ("cues", "false_cues: (a|b", "leaves a bracket open"),
        ("cues", "false_cues: a)", "did not open"),
        ("cues", "false_cues: a.*", "is not a phrase"),
        ("cues", "false_cues: (a)?", "no word at all"),
        ("cues", "false_cues: " + "(a|b)" * 20, "split it"),
        ("grammar", "fillers: two words", "single words"),
        ("observations", "observations: {Oedema: []}", "'Oedema' is not one of"),
        ("observations", "observations: {Edema: [{}]}", "either `phrases` or `subjects`"),
        ("observations", "observations: {Edema: [{subjects: lung}]}", "go with"),
    ],
)
def test_faulty_file_is_named_with_the_cause(rules, name, content, cause):
    (rules / f"{name}.yaml").write_text(content)
    with pytest.raises(CxrgenError, match=f"{name}.yaml.*{cause}"):
        Labeler(rules)


def test_missing_file_says_where_to_start(tmp_path):
    with pytest.raises(CxrgenError, match="Start from a copy"):
        Labeler(tmp_path)
