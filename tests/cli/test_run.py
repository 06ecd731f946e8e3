import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from typer.testing import CliRunner

from cxrgen import bundle
from cxrgen.cli.main import app
from cxrgen.planning.config.load import merge
from cxrgen.planning.config.overlays import gather_overlay


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`cxrgen run` in an empty folder, up to the point where it hands over to Snakemake."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        command, verbose = [], []

        def start(words, folder, is_verbose):
            command.extend(words)
            verbose.append(is_verbose)
            return 0

        monkeypatch.setattr("cxrgen.cli.terminal.session.run_snakemake", start)
        result = CliRunner().invoke(app, ["run", *arguments], catch_exceptions=False)
        if not command:
            return result
        assert command[-4:-1] == ["--snakefile", str(bundle.ROOT / "Snakefile"), "--configfile"]
        file = Path(command[-1])
        return SimpleNamespace(
            arguments=command[:-4],
            verbose=verbose[0],
            file=file,
            settings=yaml.safe_load(file.read_text()),
        )

    return run


def test_without_options_the_defaults_run(run):
    handed = run()
    assert (handed.arguments, handed.settings) == ([], {})


def test_targets_and_unknown_options_go_to_snakemake_in_order(run):
    handed = run("validation", "--cores", "2", "--set", "device=cpu", "-n")
    assert handed.arguments == ["validation", "--cores", "2", "-n"]


def test_slurm_takes_a_profile_that_reruns_as_the_default_one_does(run):
    *given, option, profile = run("--slurm", "table3").arguments
    assert (given, option) == (["table3"], "--workflow-profile")
    slurm, default = (
        yaml.safe_load((folder / "config.yaml").read_text())
        for folder in (Path(profile), bundle.ROOT / "profiles/default")
    )
    assert slurm["executor"] == "slurm"
    assert {key for key in default if slurm.get(key) != default[key]} == {"cores", "scheduler"}


def test_set_reads_values_as_yaml_and_merges_sections(run):
    handed = run("--set", "a.b=[0, 1]", "--set", "a.c.d=false", "--set", "e=x=y")
    assert handed.settings == {"a": {"b": [0, 1], "c": {"d": False}}, "e": "x=y"}


def test_one_set_takes_several_settings_but_not_another_options_values(run):
    handed = run("--set", "a.b=1", "device=cpu", "a.c=2", "--resources", "gpu=1")
    assert handed.settings == {"a": {"b": 1, "c": 2}, "device": "cpu"}
    assert handed.arguments == ["--resources", "gpu=1"]


def test_setting_without_a_dot_is_taken_after_another_option_too(run):
    handed = run("--cores", "1", "--set", "a.b=1", "device=cpu", "--config", "jobs_per_gpu=2")
    assert handed.settings == {"a": {"b": 1}, "device": "cpu"}
    assert handed.arguments == ["--cores", "1", "--config", "jobs_per_gpu=2"]


def test_each_layer_overlays_the_one_before(run):
    Path("config.yaml").write_text("cohorts: {iu: {source: folder, b: folder, c: folder}}")
    Path("more.yaml").write_text("cohorts: {iu: {b: file, c: file}}")
    handed = run("--set", "cohorts.iu.c=set", "--configfile", "more.yaml", "--preset", "iu-cpu")
    cohort = handed.settings["cohorts"]["iu"]
    assert handed.settings["run"] == ["iu"]
    assert [cohort[key] for key in ("source", "b", "c")] == ["folder", "file", "set"]


def test_defaults_in_a_checkout_do_not_undo_the_preset(run):
    shutil.copy(bundle.ROOT / "config.yaml", "config.yaml")
    assert run("--preset", "iu-cpu").settings["run"] == ["iu"]


@pytest.mark.parametrize("given", [[], ["--configfile", "config.yaml"]])
@pytest.mark.parametrize("preset", sorted(path.stem for path in bundle.ROOT.glob("presets/*.yaml")))
def test_edited_copy_of_the_defaults_gives_the_preset_with_those_edits(run, preset, given):
    text = (bundle.ROOT / "config.yaml").read_text()
    edited = text.replace("device: auto", "device: cpu").replace("studies: 800", "studies: 90")
    Path("config.yaml").write_text(edited)
    copied = run("--preset", preset, *given).settings
    Path("config.yaml").write_text("{device: cpu, sources: {phantom: {studies: 90}}}")
    defaults = yaml.safe_load(text)
    assert merge(defaults, copied) == merge(defaults, run("--preset", preset).settings)


def test_copy_of_the_top_of_the_defaults_leaves_the_preset_too(run):
    Path("config.yaml").write_text((bundle.ROOT / "config.yaml").read_text().split("sources:")[0])
    settings = run("--preset", "paper").settings
    assert (settings["run"], len(settings["joined"])) == (["hou-iu", "hrgr-iu"], 3)


def test_default_that_a_short_file_asks_for_overlays_the_preset_unless_it_is_the_run(run):
    Path("config.yaml").write_text("{run: [demo], joined: []}")
    settings = run("--preset", "paper").settings
    assert (settings["run"], settings["joined"]) == (["hou-iu", "hrgr-iu"], [])


@pytest.mark.parametrize(("cohorts", "is_told"), [("[mine]", True), ("[mine, iu]", False)])
def test_file_that_leaves_out_the_presets_cohorts_is_named(tmp_path, capsys, cohorts, is_told):
    (tmp_path / "config.yaml").write_text(f"run: {cohorts}")
    assert "mine" in gather_overlay("iu-cpu", tmp_path, [], [])["run"]
    assert ("config.yaml sets `run`" in capsys.readouterr().err) == is_told


@pytest.mark.parametrize("option", ["--configfile", "--configfiles"])
def test_each_of_several_files_of_settings_is_read(run, option):
    Path("a.yaml").write_text("{a: 1, b: 1}")
    Path("b.yaml").write_text("b: 2")
    handed = run("data", option, "a.yaml", "b.yaml", "--cores", "1")
    assert (handed.settings, handed.arguments) == ({"a": 1, "b": 2}, ["data", "--cores", "1"])


def test_directory_option_moves_the_working_folder(run, tmp_path):
    Path("config.yaml").write_text("device: cuda")
    Path("there").mkdir()
    Path("there/config.yaml").write_text("device: cpu")
    handed = run("--directory", "there")
    assert handed.settings == {"device": "cpu"}
    assert handed.file.is_relative_to(tmp_path / "there")


def test_later_run_leaves_the_settings_that_an_earlier_runs_jobs_still_read(run):
    first = run("--set", "device=cpu")
    run("--set", "device=cuda")
    assert yaml.safe_load(first.file.read_text()) == {"device": "cpu"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--preset", "iu"], ["no preset 'iu'", "iu-cpu", "paper"]),
        (["--set", "device"], ["a.b=VALUE", "'device'"]),
        (["--set", "run=[demo"], ["--set run", "not YAML"]),
        (["--set", "slurm={account: a, account: b}"], ["'slurm.account' is given twice"]),
        (["--configfile", "gone.yaml"], ["gone.yaml"]),
    ],
)
def test_bad_option_is_a_readable_error(run, arguments, words):
    result = run(*arguments)
    assert result.exit_code == 1
    assert [word for word in words if word not in result.stderr] == []


@pytest.mark.parametrize(
    ("given", "handed", "verbose"),
    [
        ("data -c1 -k -R fit_model", "data -c1 -k -R fit_model", False),
        ("data --verbose", "data", True),
        ("--verbose --verbose", "--verbose", True),
        *((flag, flag, True) for flag in ("-n", "-np", "--dry-run", "--dryrun", "--quiet", "-p")),
    ],
)
def test_snakemakes_own_output_is_shown_when_asked_for_or_a_dry_run(run, given, handed, verbose):
    result = run(*given.split())
    assert (result.arguments, result.verbose) == (handed.split(), verbose)
