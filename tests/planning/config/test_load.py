import re

import pytest
import yaml

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.plan import Plan
from cxrgen.planning.preflight import check_run
from cxrgen.planning.supply import Supply

DEFAULTS = read_overlay(bundle.ROOT / "config.yaml")


def supplied(overlay):
    return Supply(Plan(load_config(merge(DEFAULTS, yaml.safe_load(overlay)))))


def load(overlay):
    return supplied(overlay).plan.config


def test_sections_are_merged_and_lists_replaced_without_touching_the_base():
    base = {"a": {"b": 1, "c": [1, 2]}, "d": 1}
    assert merge(base, {"a": {"c": [3]}}) == {"a": {"b": 1, "c": [3]}, "d": 1}
    assert base == {"a": {"b": 1, "c": [1, 2]}, "d": 1}


def test_cohort_takes_from_the_defaults_only_what_it_does_not_set():
    config = load(
        "{cohort_defaults: {split: {val: 3, seed: 4}}, cohorts: {demo: {split: {seed: 5}}}}"
    )
    assert (config.cohorts["demo"].split.val, config.cohorts["demo"].split.seed) == (3, 5)


def test_file_of_weights_is_inherited_only_by_a_backbone_of_the_same_name():
    plan = supplied("""
        cohort_defaults: {generator: {backbone: {weights: own.pth}}}
        cohorts:
          same:
            source: iu
            generator: {backbone: {name: resnet152.tv_in1k}}
            overrides: {no-arl: {generator: {backbone: {name: resnet18}}}}
    """).plan
    same, demo = plan.config.cohorts["same"], plan.config.cohorts["demo"]
    assert same.generator.backbone.weights.name == "own.pth"
    assert plan.lineups["same"].configured["no-arl"].settings.generator.backbone.weights is None
    assert demo.generator.backbone.weights is None


def test_values_that_snakemake_passes_as_text_are_converted():
    config = load("cohorts: {demo: {discriminators: {learning_rate: 1e-4, patience: '3'}}}")
    schedule = config.cohorts["demo"].discriminators
    assert (schedule.learning_rate, schedule.patience) == (0.0001, 3)


@pytest.mark.parametrize(
    ("overlay", "complaint"),
    [
        ("devise: cpu", "devise: there is no such setting"),
        ("sources: {iu: {report: a}}", "sources.iu.report: there is no such setting"),
        ("systems: {full-arl: {lambda: 1}}", "systems.full-arl.lambda: there is no such setting"),
        ("cohorts: {demo: {mlc: {drop: 1}}}", "cohorts.demo.mlc.drop: there is no such setting"),
        ("device: gpu", "device: "),
        ("run: [dmeo]", "run: 'dmeo' is not one of"),
        ("sources: {own: {reports: a}}", "sources.own: a source needs `reader"),
        ("systems: {full-arl: {fluency_weight: 2}}", "systems.full-arl.fluency_weight: "),
        ("systems: {full-arl: {base: full-arl}}", "systems.full-arl.base: 'full-arl' cannot be"),
        ("systems: {no-arl: {decoder: x}}", "systems.no-arl.decoder: no decoder is called 'x'"),
        ("cohorts: {demo: {systems: [arl]}}", "cohorts.demo.systems: 'arl' is not one of"),
        ("cohorts: {demo: {seeds: [1, 1]}}", "cohorts.demo.seeds: an entry is repeated"),
        ("cohorts: {demo: {seeds: []}}", "cohorts.demo.seeds: "),
        ("cohorts: {demo: {split: {val: .nan}}}", "cohorts.demo.split.val: "),
        ("cohorts: {demo: {mlc: {backbone: {frozen: true}}}}", "cohorts.demo.mlc.backbone: the"),
        ("systems: {hrg: {against: [x]}}", "systems.hrg.against: 'x' is not one of"),
        (
            "systems: {hrgr-retrieval: {base: no-arl}}",
            "systems.hrgr-retrieval.base: 'no-arl' cannot",
        ),
        ("cohorts: {demo: {floors: [no-arl]}}", "cohorts.demo.floors: 'no-arl' is trained"),
        ("cohorts: {demo: {extras: [table5]}}", "cohorts.demo.extras.0: "),
        ("cohorts: {demo: {lambda_sweep: [0, 2]}}", "cohorts.demo.lambda_sweep.1: "),
        ("cohorts: {demo: {overrides: {hrg: {mlc: {}}}}}", "cohorts.demo.overrides.hrg: the"),
        (
            "cohorts: {demo: {overrides: {full-arl: {generator: {max_words: 9}}}}}",
            "cohorts.demo.overrides.full-arl.generator: there is no such",
        ),
        ("systems: {a: {method: magic}}", "systems.a: method: 'magic' is not one of supervised"),
        ("systems: {a: {method: [saved]}}", "systems.a.method: "),
        ("systems: {a: {method: saved}}", "systems.a.model: Field required"),
        ("systems: {a: {method: grounded, strictness: -1}}", "systems.a.strictness: "),
        ("systems: {a: {floor: random, report: Fine.}}", "systems.a: only the floor 'constant'"),
        ("systems: {a: {base: b}, b: {base: a}}", "systems.b.base: 'a' cannot be"),
        ("systems: {a: {base: grounded}}", "systems.a.base: 'grounded' cannot be"),
        ("cohorts: {demo: {overrides: {x: {}}}}", "cohorts.demo.overrides: 'x' is not one of"),
        ("cohorts: {demo: {extends: gpu}}", "cohorts.demo.extends: 'gpu' is not one of cpu"),
        ("cohorts: {demo: {folds: 1}}", "cohorts.demo.folds: "),
        ("cohorts: {demo: {split: {train: 0}}}", "cohorts.demo.split: train and val must"),
        ("cohorts: {demo: {split: {train: 0, val: 0}, folds: 2}}", "cohorts.demo: folds needs"),
        ("cohorts: {demo: {split: {train: 0, val: 0}}}", "cohorts.demo.systems: 'no-arl' needs a"),
        (
            "cohorts: {demo: {human_evaluation: {systems: [hrg, hrg]}}}",
            "cohorts.demo: human_evaluation.systems: an entry is repeated",
        ),
        (
            "cohorts: {demo: {human_evaluation:"
            " {sheets: [results/cohorts/demo/human_evaluation/sheet.csv]}}}",
            "cohorts.demo.human_evaluation.sheets.0: a rerun would overwrite",
        ),
        ("cohorts: {own: {}}", "cohorts.own.source: "),
        ("cohorts: {my cohort: {source: iu}}", "cohorts.my cohort: "),
    ],
)
def test_bad_setting_is_refused_by_its_full_name(overlay, complaint):
    with pytest.raises(CxrgenError, match=f"(?m)^  {re.escape(complaint)}"):
        load(overlay)


def test_fault_in_the_defaults_is_told_once_and_not_for_each_cohort():
    with pytest.raises(CxrgenError) as caught:
        load("cohort_defaults: {seed: 1}")
    assert str(caught.value).splitlines()[1:] == [
        "  cohort_defaults.seed: there is no such setting"
    ]


@pytest.mark.parametrize("text", ["a: [", "- a list", None])
def test_unreadable_settings_file_is_named(tmp_path, text):
    if text:
        (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(CxrgenError, match=r"own\.yaml"):
        read_overlay(tmp_path / "own.yaml")


@pytest.fixture
def with_missing_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "films").mkdir()
    return supplied(
        "{sources: {iu: {reports: gone.tgz, images: films}},"
        " cohorts: {own: {source: iu, mlc: {backbone: {weights: gone.pth}}}}}"
    )


def test_only_the_paths_that_a_target_needs_are_checked_and_all_of_them(with_missing_paths):
    def missing(*targets):
        try:
            check_run(with_missing_paths, targets)
        except CxrgenError as error:
            return {line.split(":")[0] for line in str(error).splitlines()}
        return set()

    assert missing() == missing("validation") == set()
    assert missing("results/sources/iu/studies.parquet") == {"sources.iu.reports"}
    assert missing("results/cohorts/own/scores.parquet") == {
        "sources.iu.reports",
        "cohorts.own.mlc.backbone.weights",
    }


def test_cohort_of_an_unknown_source_is_refused_by_name():
    with pytest.raises(CxrgenError, match=r"cohorts\.demo\.source: 'ui' is not one of"):
        check_run(supplied("cohorts: {demo: {source: ui}}"), [])


def test_cohort_takes_the_base_that_it_extends_over_the_defaults_and_under_its_own():
    generator = (
        load("""
        cohort_defaults: {generator: {size: 1, max_words: 1, max_sentences: 1}}
        cohort_bases: {lab: {generator: {size: 2, max_words: 2}}}
        cohorts: {own: {source: iu, extends: lab, generator: {size: 3}}}
    """)
        .cohorts["own"]
        .generator
    )
    assert (generator.size, generator.max_words, generator.max_sentences) == (3, 2, 1)


def test_missing_file_of_a_listed_system_is_named_unless_the_run_will_make_it():
    model = "results/cohorts/demo/models/no-arl/seed0"
    overlay = f"""
        systems: {{old: {{method: saved, model: {model}x}}}}
        cohorts: {{out: {{source: phantom, systems: [old]}}}}
        run: %s
    """
    check_run(supplied(overlay % "[demo, out]"), [])
    with pytest.raises(CxrgenError, match=r"systems\.old\.model: .* does not exist"):
        check_run(supplied(overlay % "[out]"), [])
