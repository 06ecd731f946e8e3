"""What reruns after each kind of change, and what is never trained twice.

Each test has its own copy of the tiny run, without `.snakemake/`, and of the code.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
import yaml
from safetensors.torch import load_file
from workflows import COHORT, cxrgen, planned_files, planned_rules

from cxrgen import bundle
from cxrgen.planning.config.load import merge
from cxrgen.runtime.store.entries import visible_files

pytestmark = pytest.mark.xdist_group("workflow")

SCORES = f"{COHORT}/scores.parquet"
DISCRIMINATORS = f"{COHORT}/stages/discriminators/no-arl/seed0"
SCORING = {"generate_reports", "label_reports", "score_reports"}
HOU = {"no-arl", "discriminators", "full-arl"}
HRGR = {"hrg", "hrgr-agent", "hrgr-retrieval"}


class Copy:
    def __init__(self, tiny, folder):
        self.folder, self.code, self.settings = folder / "run", folder / "code", tiny.settings
        shutil.copytree(tiny.folder / "results", self.folder / "results")
        self.code.mkdir()
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(bundle.ROOT / name, self.code)
        for name in ("src", "workflow", "resources", "profiles", "envs"):
            shutil.copytree(bundle.ROOT / name, self.code / name)
        self.set()

    def set(self, cohort=(), **top):
        overlay = {"cohorts": {"demo": dict(cohort)}, **top}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(merge(self.settings, overlay)))

    def edit(self, name, old=None, new="\nprint(1)\n"):
        text = (self.code / name).read_text()
        assert old is None or old in text
        (self.code / name).write_text(text.replace(old, new, 1) if old else text + new)

    def cxrgen(self, *arguments):
        result = cxrgen(self.folder, *arguments, PYTHONPATH=str(self.code / "src"))
        assert result.returncode == 0, result.stdout
        return result.stdout

    def plan(self):
        """The rules that would run, and the seeds of each model or stage that would be trained."""
        output = self.cxrgen("run", SCORES, "--dry-run")
        files = " ".join(planned_files(output))
        trained = re.findall(r"/(?:models/([^/]+)|stages/(\w+)/[^/]+)/seed(\d)", files)
        self.seeds = {int(seed) for *_, seed in trained}
        return planned_rules(output), {model or stage for model, stage, _ in trained}


@pytest.fixture
def copy(tiny, tmp_path):
    return Copy(tiny.through("score_reports"), tmp_path)


def test_words_a_reinstall_the_hardware_and_an_unused_parts_setting_rerun_nothing(copy):
    for file in copy.code.rglob("*"):
        file.touch()
    for name in ("src/cxrgen/training/loop.py", "workflow/scripts/train_mlc.py"):
        copy.edit(name, '"""', '# A comment.\n"""Reworded. ')
    for name in ("workflow/rules/systems.smk", "resources/labeler/cues.yaml"):
        copy.edit(name, new="\n# A comment.\n")
    for file in (copy.code / "src").rglob("*.py"):
        file.write_text(re.sub(r'(raise CxrgenError\(\s*f?")', r"\1Sorry. ", file.read_text()))
    copy.edit("src/cxrgen/runtime/store/entries.py")
    cohort = {"threads": 3, "cpu_precision": "auto", "generator": {"coatt_tags": 3}}
    copy.set(cohort, device="cuda", checkpoint_minutes=1, jobs_per_gpu=2)
    assert copy.plan() == (set(), set())


def test_lambda_reruns_only_that_systems_arl_and_what_follows(copy):
    copy.set(systems={"full-arl": {"fluency_weight": 0.25}})
    assert copy.plan() == ({"fit_model", *SCORING}, {"full-arl"})


def test_vocabulary_threshold_leaves_parsing_labels_images_and_the_mlc(copy):
    copy.set({"vocabulary": {"min_count": 2}})
    text = {"build_vocabulary", "train_word2vec", "mine_templates"}
    training = {"fit_model", "train_discriminators"}
    assert copy.plan() == (text | training | SCORING, HOU | HRGR)


def test_new_system_trains_only_that(copy):
    copy.edit(
        "src/cxrgen/models/parts.py", '"lrcn": ', '"new": BuiltIn("cxrgen.new:New"), "lrcn": '
    )
    copy.set({"systems": [*copy.settings["cohorts"]["demo"]["systems"], "lrcn"]})
    assert copy.plan() == ({"fit_model", *SCORING}, {"lrcn"})


def test_new_method_is_one_file_and_one_line_and_retrains_nothing_else(copy):
    shutil.copy(bundle.ROOT / "examples/method_plugin.py", copy.code / "src/cxrgen/methods/new.py")
    line = '"new": Part("cxrgen.methods.new:Clusters"), "saved": '
    copy.edit("src/cxrgen/methods/table.py", '"saved": ', line)
    listed = [*copy.settings["cohorts"]["demo"]["systems"], "mine"]
    copy.set({"systems": listed}, systems={"mine": {"method": "new"}})
    assert copy.plan() == ({"fit_model", *SCORING}, {"mine"})


def test_new_seed_trains_only_that(copy):
    copy.set({"seeds": [0, 1]})
    assert copy.plan()[1] == {"mlc", *HOU, *HRGR, "constant", "nearest"}
    assert copy.seeds == {1}


def test_edit_of_every_metric_retrains_nothing(copy):
    for file in (copy.code / "src/cxrgen/metrics").glob("[!_]*.py"):
        copy.edit(file)
    rules, trained = copy.plan()
    assert "score_reports" in rules
    assert (rules - SCORING, trained) == (set(), set())


def test_edit_of_a_decoder_retrains_only_the_systems_that_use_it(copy):
    copy.edit("src/cxrgen/models/hrgr.py")
    assert copy.plan() == ({"fit_model", *SCORING}, HRGR)


def test_edit_of_a_rule_is_noticed_even_if_its_params_have_the_same_values(copy):
    old = 'weights=paths.DISCRIMINATORS / "weights.safetensors",\n        history='
    copy.edit("workflow/rules/systems.smk", old, old.replace("weights=", "renamed="))
    assert copy.plan()[1] == {"discriminators", "full-arl"}


def test_edit_of_the_labelers_rules_is_noticed(copy):
    copy.edit("resources/labeler/cues.yaml", new="\nedited: []\n")
    rules, _ = copy.plan()
    assert {"label_observations", "tag_mesh", "train_mlc"} <= rules
    assert not {"draw_phantoms", "parse_reports", "decide_views"} & rules


def test_result_of_unknown_origin_is_made_again(copy):
    records = (copy.folder / "results/records").iterdir()
    (record,) = (file for file in records if json.loads(file.read_text())["output"] == SCORES)
    record.unlink()
    assert copy.plan() == ({"score_reports"}, set())


def test_table_of_films_made_again_in_an_earlier_run_has_them_packed_again(copy):
    (copy.folder / COHORT / "selected.parquet").touch()  # As when only the pixels have changed.
    assert "pack_films" in copy.plan()[0]


def test_users_file_is_judged_by_content_even_if_an_older_one_replaces_it(copy):
    def write(splits, time):
        samples[["study_id"]].assign(split=splits).to_csv(file, index=False)
        os.utime(file, (time, time))

    def planned():
        return planned_rules(copy.cxrgen("run", target, "--dry-run"))

    file, target = copy.folder / "split.csv", f"{COHORT}/samples.parquet"
    samples = pd.read_parquet(copy.folder / target)
    copy.set({"split_file": file.name})
    write(samples["split"], 1e9)
    copy.cxrgen("run", target)
    write(samples["split"], time.time())
    assert planned() == set()
    write(samples["split"].replace({"val": "test", "test": "val"}), 1e9)
    copy.cxrgen("run", SCORES, "--keep-models")  # It vouches for code, and not for data.
    assert planned() == {"select_studies", "split_studies"}


def test_keep_models_accepts_changed_code_and_no_changed_setting(copy):
    for name in ("training/loop.py", "text/vocabulary.py"):
        copy.edit(f"src/cxrgen/{name}")
    copy.set(systems={"full-arl": {"fluency_weight": 0.25}})
    output = copy.cxrgen("run", SCORES, "--keep-models")
    assert re.findall(r"Not kept: (\S+)\.", output) == [f"{COHORT}/models/full-arl/seed0"]
    assert copy.plan() == ({"fit_model", *SCORING}, {"full-arl"})


def test_keep_models_needs_no_store_and_warns_of_inputs_that_will_be_made_again(copy):
    shutil.rmtree(copy.folder / "results/store")
    copy.set({"vocabulary": {"min_count": 2}})
    output = copy.cxrgen("run", f"{COHORT}/models/no-arl/seed0", "--keep-models")
    assert re.search(r"^Kept \S+/stages/mlc/\S+/seed0$", output, re.MULTILINE)
    assert "/no-arl/seed0, but its inputs will be made again" in output


def test_keep_models_names_a_model_that_it_brings_back_from_the_store(copy):
    model = f"{COHORT}/models/no-arl/seed0"
    name = json.loads((copy.folder / model / "provenance.json").read_text())["id"]
    shutil.rmtree(copy.folder / model)
    assert f"Kept {model} from the store's {name}" in copy.cxrgen("run", model, "--keep-models")


def files_of(folder):
    return {path.name: path.read_bytes() for path in visible_files(folder)}


def test_deleted_models_and_stages_come_back_from_the_store_and_nothing_reruns(copy):
    cohort = copy.folder / COHORT
    folders = [*cohort.glob("stages/*/*/seed0"), *(cohort / "models" / n / "seed0" for n in HRGR)]
    before = {folder: files_of(folder) for folder in [*folders, cohort / "models/no-arl/seed0"]}
    for folder in folders:
        shutil.rmtree(folder)
    (cohort / "models/no-arl/seed0/weights.safetensors").unlink()

    output = copy.cxrgen("run", SCORES, "--dry-run")
    assert (output.count("will take it from the store"), planned_rules(output)) == (6, set())
    assert not any(folder.exists() for folder in folders)
    output = copy.cxrgen("run", SCORES)
    assert output.count("is back from the store") == 6
    assert "Nothing to be done" in output
    for folder, files in before.items():
        # These two say where and when, and the run has been moved.
        notes = {name: files[name] for name in ("provenance.json", "cohort.json") if name in files}
        assert files_of(folder).keys() == files.keys()
        assert files_of(folder) | notes == files
    assert copy.plan() == (set(), set())


def test_deleted_model_comes_back_with_its_decoding(copy):
    model = f"{COHORT}/models/no-arl/seed0"
    copy.set(systems={"no-arl": {"decoding": {"beam": 2}}})
    copy.cxrgen("run", model)
    decoding = (copy.folder / model / "decoding.json").read_text()
    shutil.rmtree(copy.folder / model)
    assert "is back from the store" in copy.cxrgen("run", model)
    assert (copy.folder / model / "decoding.json").read_text() == decoding


def test_deleted_model_that_the_store_lacks_is_trained_again(copy):
    model = copy.folder / COHORT / "models/full-arl/seed0"
    copy.cxrgen("store", "prune", json.loads(files_of(model)["provenance.json"])["id"], "--yes")
    shutil.rmtree(model)
    assert copy.plan() == ({"fit_model", *SCORING}, {"full-arl"})


def test_mistaken_rerun_loses_no_model_that_was_copied_without_the_store(copy):
    model = f"{COHORT}/models/constant/seed0"
    name = json.loads((copy.folder / model / "provenance.json").read_text())["id"]
    shutil.rmtree(copy.folder / "results/store")
    copy.edit("workflow/scripts/fit_model.py", '"""\n', '"""\nraise SystemExit(1)\n')
    assert cxrgen(copy.folder, "run", model, PYTHONPATH=str(copy.code / "src")).returncode
    assert not (copy.folder / model).exists()
    assert re.search(f"{name} +last", copy.cxrgen("store", "list"))


def test_unreadable_provenance_stops_a_rerun_with_a_message_and_deletes_nothing(copy):
    model = f"{COHORT}/models/constant/seed0"
    (copy.folder / model / "provenance.json").write_text("")
    result = cxrgen(copy.folder, "run", model, "--force", PYTHONPATH=str(copy.code / "src"))
    assert result.returncode
    assert "provenance.json cannot be read" in result.stdout
    assert "keep.py" not in result.stdout
    assert (copy.folder / model).exists()


@pytest.mark.slow
def test_killed_rerun_resumes_and_earlier_settings_need_no_training(copy):
    folder, log = copy.folder / DISCRIMINATORS, f"{COHORT}/logs/train_discriminators/no-arl"
    run = ("run", f"{DISCRIMINATORS}/weights.safetensors", "--cores", "1")
    first = (folder / "weights.safetensors").read_bytes()

    copy.set({"discriminators": {"max_epochs": 12, "patience": 12}})
    program = [sys.executable, "-c", "from cxrgen.cli.main import app; app()", *run]
    environment = os.environ | {"PYTHONPATH": str(copy.code / "src")}
    with subprocess.Popen(program, cwd=copy.folder, env=environment, process_group=0) as process:
        while not any(copy.folder.glob("results/store/unfinished/*/checkpoint.pt")):
            assert process.poll() is None
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGKILL)
    assert not (folder / "weights.safetensors").exists()
    assert "unfinished" in copy.cxrgen("store", "list")
    copy.cxrgen(*run)
    assert "resuming after" in (copy.folder / log / "seed0.log").read_text()
    assert load_file(folder / "weights.safetensors")
    assert (folder / "weights.safetensors").read_bytes() != first

    copy.set()
    copy.cxrgen(*run)
    assert "nothing to train" in (copy.folder / log / "seed0.log").read_text()
    assert (folder / "weights.safetensors").read_bytes() == first


def test_model_folder_records_how_it_was_made(tiny):
    folder = tiny.through("fit_model on a base").cohort / "models/full-arl/seed0"
    record = json.loads((folder / "provenance.json").read_text())
    assert (record["format_version"], record["seed"]) == (3, 0)
    assert record["settings"]["system"]["settings"]["fluency_weight"] == 0.5
    assert set(record["inputs"]) == {"samples", "films", "concepts", "base", "discriminators"}
    assert record["computed_with"] == {"device": "cpu", "cpu_precision": "fp32"}
    assert "cxrgen.methods.reinforced.rewards" in record["code"]["modules"]
    assert {"python", "cxrgen", "torch", "timm"} <= set(record["versions"])
