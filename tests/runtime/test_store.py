import errno
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from typer.testing import CliRunner

from cxrgen.artifacts.atomic import write_text
from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.runtime.shards import IndexedArray, Shard
from cxrgen.runtime.store.entries import BACKBONES, STORE, Entry, published_id, training_lock
from cxrgen.runtime.store.inputs import input_digest
from cxrgen.runtime.store.keep import agree, take_back
from cxrgen.runtime.store.records import mark_unfinished, staying_alive, write_record
from cxrgen.runtime.store.stage import Stage
from cxrgen.runtime.store.upkeep import items, space

FOLDER = Path("results/cohorts/mine/models/system/seed0")
DATA = Path("data.txt")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.write_text("data")


def make(text="weights", error=None, **changes):
    """What the training found in its checkpoint, or None if nothing was trained."""
    found = []

    def train(folder, checkpoint):
        found.append(checkpoint.read_text() if checkpoint.exists() else "")
        checkpoint.write_text(text)
        write_text(text, folder / "weights")
        if error:
            raise error

    stage = Stage("train_mlc", 0, {"rate": 1}, [], {"data": DATA}, FOLDER)
    replace(stage, **changes).make(train)
    return found[0] if found else None


def interrupt(text="halfway", **changes):
    with pytest.raises(InterruptedError):
        make(text, InterruptedError(), **changes)


def published():
    return (FOLDER / "weights").read_text()


def store(*arguments, code=0):
    result = CliRunner().invoke(app, ["store", *map(str, arguments)])
    assert result.exit_code == code, result.output
    return result.output


def states():
    return [item.state for item in items()]


CHANGES = [
    {"settings": {"rate": 2}},
    {"seed": 1},
    {"parts": ["cxrgen.text.vocabulary:Vocabulary"]},
    {"rule": "train_discriminators"},
]


@pytest.mark.parametrize("change", CHANGES)
def test_change_trains_anew_and_going_back_trains_nothing(change):
    assert (make("first"), make("second", **change), published()) == ("", "", "second")
    assert (make("third"), published()) == (None, "first")


@pytest.mark.parametrize("change", CHANGES)
def test_checkpoint_is_resumed_only_under_its_own_settings(change):
    interrupt()
    assert (make(**change), make()) == ("", "halfway")
    assert "unfinished" not in states()


def test_checkpoint_is_resumed_only_on_its_own_data():
    interrupt()
    DATA.write_text("other")
    assert make() == ""
    DATA.write_text("data")
    assert make() == "halfway"


def test_same_training_under_another_name_is_done_once():
    other = FOLDER.parents[1] / "twin/seed0"
    assert (make(), make(folder=other)) == ("", None)
    assert published_id(other) == published_id(FOLDER)


def test_failed_training_leaves_no_result():
    interrupt()
    assert not FOLDER.exists()
    assert not list(STORE.rglob("weights"))


def fill_the_disk_at_publishing(*text, **changes):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("shutil.copyfile", full)
        with pytest.raises(CxrgenError, match="No space left"):
            make(*text, **changes)


def test_full_disk_at_publishing_leaves_no_folder_and_loses_no_training():
    fill_the_disk_at_publishing()
    assert list(FOLDER.parent.iterdir()) == []
    assert (make(), published()) == (None, "weights")


def test_edit_of_the_published_model_leaves_the_kept_one():
    make()
    (FOLDER / "weights").write_text("edited")
    assert (make(), published()) == (None, "weights")


def test_damaged_entry_is_never_published_and_can_be_pruned():
    make()
    name = published_id(FOLDER)
    (STORE / name / "weights").write_text("damaged")
    with pytest.raises(CxrgenError, match=f"cxrgen store prune {name} --yes"):
        make()
    store("prune", name, "--yes")
    assert make() == ""


def test_entry_of_a_newer_release_is_refused():
    make()
    file = STORE / published_id(FOLDER) / "provenance.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    with pytest.raises(CxrgenError, match="format version 99"):
        make()


def test_prune_deletes_only_the_unused_and_only_when_told():
    make("first")
    make("second", seed=1)
    interrupt(seed=2)
    assert states() == ["unused", "in use", "unfinished"]
    assert all(item.entry.id in store("list") for item in items())
    assert "Nothing was deleted" in store("prune")
    assert len(states()) == 3
    store("prune", "--yes")
    assert states() == ["in use", "unfinished"]
    store("prune", "--unfinished", "--yes")
    assert (states(), published()) == (["in use"], "second")


def test_prune_spares_the_model_that_a_failed_rerun_deleted():
    make()
    FOLDER.rename("deleted")
    store("prune", "--yes")
    assert (states(), make()) == (["last"], None)


def test_prune_spares_an_earlier_model_that_was_in_use_again_when_a_rerun_failed():
    make("first")
    make("second", seed=1)
    make()
    shutil.rmtree(FOLDER)
    assert states() == ["last", "unused"]
    store("prune", "--yes")
    assert (make(), published()) == (None, "first")


def test_prune_spares_a_model_that_found_the_disk_full():
    make("first")
    (FOLDER / "weights").unlink()  # Snakemake leaves the other files of a stage's folder.
    fill_the_disk_at_publishing("second", seed=1)
    store("prune", "--yes")
    assert (make(seed=1), published()) == (None, "second")


def test_store_takes_back_a_published_model_that_it_has_lost():
    make("first")
    (FOLDER / "notes").mkdir()
    shutil.rmtree(STORE)
    take_back(FOLDER)
    make("second", seed=1)
    assert (make(), published()) == (None, "first")


@pytest.mark.parametrize("name", ["weights", "provenance.json"])
def test_store_takes_back_a_published_model_whose_entry_is_damaged(name):
    make("first")
    (STORE / published_id(FOLDER) / name).write_text("")
    take_back(FOLDER)
    shutil.rmtree(FOLDER)
    assert (make(), published()) == (None, "first")


def test_moved_weights_of_a_backbone_in_a_list_are_the_same_stage():
    def key(weights):
        backbones = [{"name": "mine", "pretrained": True, "weights": weights}]
        params = {"stored": [], "code": "", "settings": {"backbones": backbones}}
        files = {"input": {"data": DATA}, "output": [FOLDER]}
        job = SimpleNamespace(rule="fit_model", params=params, wildcards={"seed": 0}, **files)
        return Stage.of(job).key

    assert key("here.safetensors") == key("there.safetensors")


def test_store_does_not_take_back_an_edited_model():
    make()
    (FOLDER / "weights").write_text("edited")
    shutil.rmtree(STORE)
    take_back(FOLDER)
    assert make() == ""


def test_retrain_holds_for_a_model_that_the_store_takes_back():
    make()
    shutil.rmtree(STORE)
    store("retrain", FOLDER)
    take_back(FOLDER)
    assert (make(), states()) == ("", ["unused", "in use"])


def test_prune_spares_a_running_job():
    interrupt()
    (item,) = items()
    with training_lock(item.folder.name):
        store("prune", "--unfinished", "--yes")
        assert "being trained now" in store("prune", item.entry.id, "--yes", code=1)
        assert states() == ["running"]


def test_retrain_trains_again_and_keeps_the_old_model():
    make("first")
    store("retrain", FOLDER)
    assert (make("second"), published(), states()) == ("", "second", ["unused", "in use"])


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [(["prune", "../.."], "has no '../..'"), (["retrain", "results"], "is not the folder of")],
)
def test_what_is_not_in_the_store_is_refused(arguments, complaint):
    make()
    assert complaint in store(*arguments, code=1)


def test_list_outside_a_run_says_where_to_go():
    assert "Go to a run's folder" in store("list", code=1)


def test_digest_of_a_table_follows_its_values_and_not_its_bytes_or_the_films_paths():
    def digest(compression=None, **changes):
        table = {"id": ["a", "b"], "mesh": [["x"], ["y"]], "p": [0.5, 1.0], "frontal": "/here"}
        pd.DataFrame(table | changes).to_parquet("table.parquet", compression=compression)
        return input_digest(Path("table.parquet"))

    assert digest() == digest("zstd", frontal="/there")
    changes = [{}, {"id": ["b", "a"]}, {"mesh": [["x", "y"], []]}, {"p": [0.5, 0.9]}]
    assert len({digest(**change) for change in changes}) == len(changes)


def test_digest_of_an_array_is_renewed_when_it_is_written_again():
    digests = []
    for moment, value in enumerate([0, 1, 0]):
        np.save("films.npy", np.full(4, value))
        os.utime("films.npy", (moment, moment))
        digests.append(input_digest(Path("films.npy")))
    assert digests[0] == digests[2] != digests[1]


@given(st.dictionaries(st.sampled_from("abc"), st.integers(), min_size=1), st.data())
def test_keeping_overlooks_code_and_new_settings_but_no_changed_value(settings, data):
    old = {"schedule": settings, "code": "0" * 16}
    assert agree(old, {"schedule": settings | {"new": 1}, "code": "1" * 16})
    name = data.draw(st.sampled_from(sorted(settings)))
    assert not agree(old, old | {"schedule": settings | {name: settings[name] + 1}})


def test_keeping_looks_into_lists():
    assert agree([{"grid": 4}], [{"grid": 4, "new": 1}])
    assert not agree([{"grid": 4}], [{"grid": 2}])
    assert not agree([{"grid": 4}], [{"grid": 4}, {"grid": 4}])


def test_keeping_overlooks_no_digest_of_data():
    assert not agree("0" * 16, "1" * 16, "outline")
    assert not agree(f"data {0:016}", f"data {1:016}", "rules")


def test_side_files_of_an_earlier_release_are_neither_published_nor_required():
    make()
    entry, before = Entry.read(FOLDER), input_digest(FOLDER)
    for folder in (FOLDER, entry.folder):
        (folder / "seen.parquet").write_text("ids")
    entry.files["seen.parquet"] = "0" * 64
    entry.write(entry.folder)
    assert input_digest(FOLDER) == before
    assert make() is None
    assert entry.is_whole_in(FOLDER)
    assert not (FOLDER / "seen.parquet").exists()


FETCHED = BACKBONES / "network.safetensors"
FROZEN = f"backbone-{0:016}.safetensors"


def write_backbone(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({"weight": np.arange(10**5)}, path, metadata=dict.fromkeys("abcd", ""))


def make_with_backbone(seed):
    folder = FOLDER.with_name(f"seed{seed}")
    stage = Stage("train_mlc", seed, {}, [], {"data": DATA}, folder)
    stage.make(lambda draft, _: write_backbone(draft / FROZEN))
    return folder / FROZEN


def test_frozen_backbone_is_stored_once_and_read_only():
    write_backbone(FETCHED)
    files = [make_with_backbone(seed) for seed in (0, 1)]
    assert all(file.samefile(FETCHED) for file in files)
    assert (FETCHED.stat().st_nlink, FETCHED.stat().st_mode & 0o222) == (5, 0)
    sizes = {path.name: size for path, _, size in space()}
    assert sizes["backbones"] > 800_000 > 10 * (sizes["store"] + sizes["mine"])
    assert "results/backbones" in store("space")


def test_frozen_backbone_is_copied_where_there_are_no_hard_links(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))

    monkeypatch.setattr("os.link", refuse)
    write_backbone(FETCHED)
    file = make_with_backbone(0)
    assert (file.stat().st_nlink, input_digest(file)) == (1, input_digest(FETCHED))


def test_edit_of_a_shared_backbone_is_refused_until_it_is_fetched_again():
    write_backbone(FETCHED)
    file, name = make_with_backbone(0), published_id(FOLDER)
    file.chmod(0o644)
    file.write_bytes(file.read_bytes()[:-4] + b"edit")
    with pytest.raises(CxrgenError, match="--forcerun fetch_backbone"):
        make_with_backbone(0)
    FETCHED.unlink()
    write_backbone(FETCHED)
    assert make_with_backbone(0).samefile(FETCHED)
    assert published_id(FOLDER) == name


CACHE = Path("results/sources/iu/cache")
EARLIER = CACHE / f"pixels/{0:016}/224/film.npz"


@pytest.fixture
def cluttered():
    """The files that no result uses, among some that one does and some of the user's."""
    for shard in ("pixels-8", "used", "unused"):
        Shard(CACHE, shard).add({f"{0:016}": np.zeros(1)})
    films = pd.DataFrame({"path": ["film.png"], "correction": [[0, 0, 0]], "pixels": [f"{0:016}"]})
    index = Path("results/cohorts/mine/images/features/network.index")
    IndexedArray(films, (1, 1, 1), "float64", "", "used", 8, CACHE).write(index)
    unused = BACKBONES / "unused.safetensors"
    users = [BACKBONES / "mine.safetensors", CACHE / "pixels/notes.txt", CACHE / "answers/a/b.json"]
    for file in (FETCHED, unused, EARLIER, *users):
        write_text("content", file)
    for output, inputs in {index: [str(FETCHED)], FETCHED: [], unused: []}.items():
        write_record(str(output), {"input": inputs})
    return {unused, EARLIER, *CACHE.rglob("unused.*")}


def deleted_by(*arguments):
    before = [file for file in Path("results").rglob("*") if file.is_file()]
    store(*arguments)
    return {file for file in before if not file.exists()}


def test_prune_deletes_only_the_cache_and_backbones_that_no_result_uses(cluttered):
    assert deleted_by("prune") == set()
    assert deleted_by("prune", "--yes") == cluttered


@pytest.mark.usefixtures("cluttered")
def test_prune_spares_what_a_live_run_may_be_about_to_use():
    with staying_alive():
        assert deleted_by("prune", "--yes") == {EARLIER}


def test_prune_spares_the_rows_that_a_stopped_job_would_go_on_from(cluttered):
    mark_unfinished("results/cohorts/mine/images/features/other.index")
    assert deleted_by("prune", "--yes") == {EARLIER}
    assert deleted_by("prune", "--unfinished", "--yes") == cluttered - {EARLIER}
