"""Settings mean what was typed, whatever YAML 1.1 would make of them."""

import re
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import DEFAULTS, plan
from workflows import cxrgen, snakemake

from cxrgen.artifacts.yaml_text import dump_yaml, parse_yaml
from cxrgen.cli.settings import list_settings
from cxrgen.errors import CxrgenError
from cxrgen.planning.config.load import load_config, merge, read_overlay
from cxrgen.planning.resources import JobResources

SURPRISES = ["0123", "089", "1234", "1.10", "1.5", "1e5", "1_000", "0x1F", "no", "On", "2024-13-01"]


def load(text):
    return load_config(merge(DEFAULTS, parse_yaml(text)))


@pytest.mark.parametrize(
    ("text", "key", "first", "second"),
    [
        ("cohorts:\n  a: 1\nrun: [a]\ncohorts:\n  b: 2\n", "cohorts", 1, 4),
        ("slurm:\n  account: a\n  'account': b\n", "slurm.account", 2, 3),
        ("a:\n  - {b: 1}\n  - {b: 1,\n     b: 1}\n", "a.b", 3, 4),
        ("a: {1: x, '1': y}", "a.1", 1, 1),
    ],
)
def test_repeated_key_is_named_with_both_lines(tmp_path, text, key, first, second):
    (file := tmp_path / "mine.yaml").write_text(text)
    message = rf"mine\.yaml.*'{key}' is given twice, on line {first} and on line {second}"
    with pytest.raises(CxrgenError, match=message):
        read_overlay(file)


def test_key_may_replace_one_that_was_merged_in():
    text = "a: &a {x: 1, y: 1}\nb: &b {<<: *a, y: 2}\nc: {<<: [*b, *a], x: 3}"
    assert parse_yaml(text)["c"] == {"x": 3, "y": 2}


@pytest.mark.parametrize("name", SURPRISES)
def test_name_or_path_keeps_its_spelling(name):
    made = plan(
        **parse_yaml(f"""
            slurm: {{account: {name}}}
            run: [{name}]
            sources: {{{name}: {{reader: manifest, file: {name}, columns: {{study_id: {name}}}}}}}
            systems: {{{name}: {{method: vlm, model: a/b, revision: {name}}}}}
            cohorts: {{{name}: {{source: {name}, systems: [{name}]}}}}
        """)
    )
    source = made.source(SimpleNamespace(cohort=name))
    assert made.config.run == [name]
    assert (str(source.file), source.columns["study_id"]) == (name, name)
    assert made.config.cohorts[name].selection.min_sentences == 1  # As for any manifest.
    assert made.lineups[name].configured[name].settings.revision == name
    assert JobResources(made, lambda: False).of("tag_mesh")["slurm_account"] == name


def test_numbers_and_truth_values_are_read_where_they_are_wanted():
    cohort = load("""
        cohort_defaults:
          seeds: [010, 08, 1_000]
          lambda_sweep: [.5, 0.10, 1e-1000, 2.5e-1]
          selection: {require_labels: no, uncertain_is_positive: On}
          generator: {lrcn_image_layer: 1}
    """).cohorts["demo"]
    assert (cohort.seeds, cohort.lambda_sweep) == ([10, 8, 1000], [0.5, 0.1, 0, 0.25])
    assert (cohort.selection.require_labels, cohort.selection.uncertain_is_positive) == (0, 1)
    assert cohort.generator.lrcn_image_layer == 1


def test_what_is_passed_to_another_program_has_numbers_and_truth_values():
    text = "request: {top_p: 0.90, min_p: 1e-2, think: no, user: 0123, stop: ['no', '1e5', 1:30]}"
    assert parse_yaml(text)["request"] == {
        "top_p": 0.9,
        "min_p": 0.01,
        "think": False,
        "user": "0123",
        "stop": ["no", "1e5", "1:30"],
    }
    assert parse_yaml("off", ["systems", "a", "processor", "do_resize"]) is False


@pytest.mark.parametrize(
    ("time", "minutes"),
    [
        *(("48:00:00", 2880), ("04:30:00", 270), ("0:10:59", 10), ("0600", 600), ("600", 600)),
        *(("2-00:00:00", 2880), ("1-12", 2160), ("1-00:30", 1470)),
    ],
)
def test_time_limit_is_read_as_slurm_writes_it(time, minutes):
    assert load(f"slurm:\n  max_minutes: {time}").slurm.max_minutes == minutes


def test_time_that_can_be_hours_or_minutes_is_refused_with_both():
    with pytest.raises(CxrgenError, match=r"slurm\.max_minutes: .* 48:00:00 or 0:48:00"):
        load("slurm:\n  max_minutes: 48:00")


_SCALARS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False, allow_infinity=False)),
    st.from_regex(r"[-+.:_0-9exno<]{0,6}", fullmatch=True),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(["request", "<<", *SURPRISES]), st.lists(_SCALARS)))
def test_settings_that_are_handed_to_snakemake_read_back_the_same(overlay):
    text = dump_yaml(overlay)
    assert repr(parse_yaml(text)) == repr(yaml.safe_load(text)) == repr(overlay)


def test_listing_shows_what_a_run_would_take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    typed = ["slurm.max_minutes=48:00:00", "slurm.account=0123", "cohorts.demo.seeds=[010]"]
    lines = [line.split("  #")[0] for line in list_settings("", None, [], typed).splitlines()]
    shown = {"slurm.max_minutes: 2880", "slurm.account: '0123'", "cohorts.demo.seeds: [10]"}
    assert shown <= set(lines)


@pytest.mark.parametrize("command", ["cxrgen", "snakemake"])
def test_jobs_get_what_was_typed(tmp_path, command):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "slurm:\n  account: 0123\n  max_minutes: 1:30:00\n"
        "run: [010]\ncohorts: {010: {source: phantom, seeds: [010], systems: [cnn-rnn]}}"
    )
    arguments = "results/cohorts/010/report_labels/cnn-rnn/seed10/generated.parquet", "--dry-run"
    if command == "cxrgen":
        result = cxrgen(tmp_path, "run", *arguments, "--configfile", file, "--set", "device=cpu")
    else:
        result = snakemake(tmp_path, *arguments, "--configfile", file, "--config", "device=cpu")
    assert result.returncode == 0, result.stdout
    assert set(re.findall(r"slurm_account=(\w+)", result.stdout)) == {"0123"}
    assert max(map(int, re.findall(r"runtime=(\d+)", result.stdout))) == 90
    assert "gpu=" not in result.stdout


def test_plain_snakemake_refuses_a_repeated_key(tmp_path):
    (tmp_path / "mine.yaml").write_text("device: cpu\ndevice: cuda\n")
    result = snakemake(tmp_path, "--dry-run", "--configfile", tmp_path / "mine.yaml")
    assert result.returncode
    assert "'device' is given twice, on line 1 and on line 2" in result.stdout
