"""Which built-in systems an edit of a copy of the source retrains. Dry runs are in test_reruns."""

import ast
import re
import shutil
from types import SimpleNamespace

import pytest
from plans import demo_plan, plan

from cxrgen import bundle
from cxrgen.runtime.code import SOURCE_ROOT, key_code
from cxrgen.runtime.store.stage import STORED

HOU = {"no-arl", "arl-fd", "arl-ad", "full-arl"}
PLUS = {"no-arl-plus", "arl-plus", "ccr-plus"}
FLOORS = {"constant", "random", "nearest", "indication"}


@pytest.fixture(scope="module")
def parts_by_system():
    demo = plan()
    parts = demo.stored("fit_model")[STORED]
    systems = demo.lineups["demo"].configured
    return {
        name: parts(SimpleNamespace(cohort="demo", system=name))
        for name, system in systems.items()
        if system.needs.learns and name in demo.config.systems
    }


@pytest.fixture
def retrained_by(parts_by_system, tmp_path):
    """`edit` gets each file's path in the package and its text, and returns the new text."""

    def retrained_by(edit):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(SOURCE_ROOT / "cxrgen", tmp_path / "cxrgen", ignore=ignore)
        edited = 0
        for file in (tmp_path / "cxrgen").rglob("*.py"):
            text = file.read_text()
            if (new := edit(file.relative_to(tmp_path / "cxrgen").as_posix(), text)) != text:
                edited += file.write_text(new)
        assert edited
        script = bundle.SCRIPTS / "fit_model.py"
        return {
            name
            for name, parts in parts_by_system.items()
            if key_code(script, parts, tmp_path).digest != key_code(script, parts).digest
        }

    return retrained_by


def with_a_line_in(text, is_wanted):
    """The text, with a further statement at the end of each wanted function or method."""
    tree, edited = ast.parse(text), False
    for outer in tree.body:
        for node in ast.walk(outer):
            if isinstance(node, ast.FunctionDef):
                name = node.name if node is outer else f"{outer.name}.{node.name}"
                if is_wanted(name):
                    node.body.append(ast.parse("print(1)").body[0])
                    edited = True
    return ast.unparse(tree) if edited else text


def test_rewording_every_error_and_log_line_retrains_nothing(retrained_by):
    def reword(_, text):
        if "raise " not in text and "logger." not in text:
            return text
        tree = ast.parse(text)
        for node in ast.walk(tree):
            is_log = isinstance(node, ast.Expr) and ast.unparse(node).startswith("logger.")
            if is_log or isinstance(node, ast.Raise):
                for word in ast.walk(node):
                    if isinstance(word, ast.Constant) and isinstance(word.value, str):
                        word.value += " Sorry."
        return ast.unparse(tree)

    assert retrained_by(reword) == set()


def test_any_edit_of_the_store_files_screening_scores_or_command_retrains_nothing(retrained_by):
    outside = ("runtime/", "artifacts/", "images/", "metrics/", "results/", "api/", "cli/")

    def edit(path, text):
        return with_a_line_in(text, lambda _: True) if path.startswith(outside) else text

    assert retrained_by(edit) == set()


@pytest.mark.parametrize(
    ("function", "users"),
    [
        ("CoAttDecoder.__init__", {"coatt"}),
        ("LrcnDecoder.__init__", {"lrcn"}),
        ("HierarchicalDecoder.__init__", HOU),
        ("AdversarialReward.advantages", HOU - {"no-arl"}),
        ("IncrementReward.advantages", {"hrgr-agent", "hrgr-retrieval"}),
        ("fit_grounded", {"grounded"}),
        ("_card", set()),
        ("HubNetwork.forward", set()),
        ("NetworkModel.generate", set()),
    ],
)
def test_edit_of_a_layer_or_reward_retrains_exactly_its_users(retrained_by, function, users):
    def edit(_, text):
        return with_a_line_in(text, function.__eq__) if function.split(".")[0] in text else text

    assert retrained_by(edit) == users


@pytest.mark.parametrize("settings", ["MlcModel", "MlcSettings"])
def test_new_setting_of_the_mlc_is_in_no_generators_code(retrained_by, settings):
    """Its value reaches the systems with an MLC as a param, and through the MLC's weights."""

    def edit(_, text):
        return re.sub(rf"(?m)^class {settings}\(.*\n", r"\g<0>    depth: int = 1\n", text)

    assert retrained_by(edit) == set()


def test_edit_of_the_supervised_loss_retrains_every_network_that_it_trains(
    retrained_by, parts_by_system
):
    def edit(path, text):
        is_loss = "SupervisedObjective.loss".__eq__
        return with_a_line_in(text, is_loss) if path.startswith("methods/") else text

    assert retrained_by(edit) == parts_by_system.keys() - PLUS - FLOORS - {"grounded"}


def test_edit_of_the_small_network_spares_the_systems_with_another_backbone(retrained_by):
    def edit(_, text):
        return text.replace("widths = (3, 16,", "widths = (3, 8,")

    retrained = retrained_by(edit)
    assert retrained >= HOU
    assert retrained.isdisjoint({"grounded", *FLOORS})


def test_edit_of_a_config_in_a_backbones_folder_changes_the_params(tmp_path):
    def params(mean):
        (tmp_path / "preprocessor_config.json").write_text(f'{{"image_mean": {mean}}}')
        backbone = {"name": str(tmp_path), "pretrained": True, "frozen": True}
        stored = demo_plan(generator={"backbone": backbone}).stored("fit_model")
        job = SimpleNamespace(cohort="demo", system="lrcn")
        return {name: param(job) for name, param in stored.items()}

    assert params(0.3) == params(0.3) != params(0.5)
