import csv
import json
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import builders
import numpy as np
import pandas as pd
import pictures
import plans
import pytest
import torch
from builders import load_system, save_system
from dicoms import write_dicom
from disk import no_writing
from PIL import Image, ImageOps
from stages import made_up_samples
from typer.testing import CliRunner

import cxrgen
from cxrgen import bundle
from cxrgen.cli.main import app
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.images.packing import PixelCache, pack_films
from cxrgen.images.radiographs import squash
from cxrgen.images.study_films import read_study
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.film_summary import SUMMARY, SUMMARY_FILE, summarize_films
from cxrgen.methods.floors.model import Floor, FloorDescription
from cxrgen.methods.folder import load_model, save_model
from cxrgen.methods.interface import Evidence
from cxrgen.methods.predictor import Predictor
from cxrgen.methods.training_cohort import CohortReference
from cxrgen.models.parts import NetworkParts
from cxrgen.results.predictions import draw_evidence
from cxrgen.runtime.shards import open_array
from cxrgen.sources.phantom.films import draw_frontal, draw_lateral, sample_anatomy
from cxrgen.sources.phantom.findings import sample_findings

# Each system's encoder and decoder, and what it predicts beside the report.
SYSTEMS = {
    "hou": ("two-branch", "hierarchical", {"observations", "mesh"}),
    "mvh": ("multi-view", "mvh", {"observations", "mesh"}),
    "coatt": ("tagging", "coatt", {"mesh"}),
    "hrg": ("cnn", "hrgr-hybrid", set()),
}


def save_floor(folder, reports, indications="", **described):
    """With the cohort in which it finds its reports."""
    samples = made_up_samples(["train"] * len(reports))
    cohort = folder.with_suffix(".parquet")
    SAMPLES.write(samples.assign(findings=reports, indication=indications), cohort)
    description = FloorDescription(image_size=24, seed=0, **described)
    save_model(Floor(description, reports), "floor", folder)
    CohortReference.of(cohort, [], None).write(folder)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Untrained models, and a study whose lateral film comes first by name."""
    folder = tmp_path_factory.mktemp("predict")
    torch.manual_seed(0)
    frozen = {"backbone": {**builders.FROZEN, "pretrained": True}}
    for name, (encoder, decoder, _) in SYSTEMS.items():
        system = builders.system(NetworkParts(encoder=encoder, decoder=decoder), mlc=frozen)
        save_system(system, pd.DataFrame(), folder / name)
    # Its report changes with any pixel, and with the order of the films.
    reports = [f"=Report {number}." for number in range(1000)]
    save_floor(folder / "random", reports, floor="random")

    rng = np.random.default_rng(0)
    findings = sample_findings(rng)
    anatomy = sample_anatomy(findings, rng)
    for name, draw in (("b", draw_frontal), ("a", draw_lateral)):
        film = draw(findings, anatomy, 64, rng)
        Image.fromarray(film).save(folder / f"{name}.png")
        write_dicom(folder / f"{name}.dcm", 255 - film, 8, "MONOCHROME1")
    pictures.noise(rng).save(folder / "noise.png")
    (folder / "cut.png").write_bytes((folder / "a.png").read_bytes()[:200])
    (folder / "one.csv").write_text("study,image\n1,b.png\n")
    return folder


@pytest.fixture(autouse=True)
def offline_in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))


def invoke(arguments):
    return CliRunner().invoke(app, ["predict", *arguments.split()], catch_exceptions=False)


def predict(arguments):
    result = invoke(f"{arguments} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def as_the_workflow(folder, name, size, frontal="b.png", lateral="a.png"):
    selected = pd.DataFrame({"frontal": [frontal], "lateral": [lateral], "image_row": [0]})
    pack_films(selected, size, PixelCache(folder), folder / "packed.index")
    model, films = load_model(folder / name), torch.tensor(open_array(folder / "packed.index")[:])
    concepts = model.system.read(films)[1][0].tolist() if name != "random" else None
    return builders.reports(model, films)[0], concepts


@pytest.mark.parametrize(
    ("films", "frontal", "lateral"),
    [
        ("a.png b.png", "b.png", "a.png"),
        ("b.png a.png", "b.png", "a.png"),
        ("a.dcm b.dcm", "b.png", "a.png"),
        ("--frontal a.png --lateral b.png", "b.png", "a.png"),
        ("a.png --lateral b.png", "b.png", "a.png"),
        ("b.png", "b.png", "b.png"),
    ],
)
def test_report_is_the_one_for_the_packed_films(folder, films, frontal, lateral):
    expected, _ = as_the_workflow(folder, "random", 24, frontal, lateral)
    assert predict(f"random {films}")["report"] == expected


@pytest.mark.parametrize("name", SYSTEMS)
def test_system_gives_the_probabilities_that_it_has(folder, name):
    printed = predict(f"{name} a.png b.png")
    assert printed["report"] == as_the_workflow(folder, name, 32)[0]
    assert set(printed) == {
        "report",
        "not_assessed",
        "frontal",
        "lateral",
        "warnings",
        *SYSTEMS[name][2],
    }
    for key, names in (("observations", OBSERVATIONS), ("mesh", builders.MESH_TERMS)):
        if key in printed:
            assert list(printed[key]) == list(names)
            assert all(0 < probability < 1 for probability in printed[key].values())


def test_python_api_gives_the_mlc_probabilities_by_name(folder):
    prediction = Predictor("hou").predict(read_study("a.png", "b.png"))
    probabilities = [*prediction.observations.values(), *prediction.mesh.values()]
    report, outputs = as_the_workflow(folder, "hou", 32)
    assert (prediction.report, probabilities) == (report, pytest.approx(outputs))


def test_python_function_gives_the_commands_json_and_table_and_writes_nothing(folder, capsys):
    (folder / "two.csv").write_text("study,image\nA,a.png\nA,b.png\nB,gone.png\n")
    with no_writing():
        study, table = cxrgen.predict("hou", "a.png", "b.png"), cxrgen.predict("hou", "two.csv")
    assert capsys.readouterr() == ("", "")
    assert study == predict("hou a.png b.png")
    invoke("hou two.csv --output two.parquet")
    pd.testing.assert_frame_equal(table, pd.read_parquet("two.parquet"), check_dtype=False)
    assert (table["report"][0], "No such file" in table["error"][1]) == (study["report"], True)


def test_probabilities_are_at_the_stored_base_rates(folder, tmp_path):
    system = load_system(folder / "hou")
    system.mlc.shares.fill_(0.1)
    save_system(system, pd.DataFrame(), tmp_path / "rare")
    probabilities = Predictor(tmp_path / "rare").predict(read_study("a.png", "b.png")).observations
    odds = [output / (1 - output) / 9 for output in as_the_workflow(folder, "hou", 32)[1][:14]]
    assert list(probabilities.values()) == pytest.approx([x / (1 + x) for x in odds], rel=1e-4)


def test_warning_and_notice_go_to_stderr():
    result = invoke("hou b.png")
    assert "Cardiomegaly" in result.stdout
    for words in ("stands for both views", "not for diagnosis"):
        assert words in result.stderr
        assert words not in result.stdout


def test_manifest_gives_a_row_a_study_and_a_bad_film_spoils_only_its_own(folder):
    (folder / "films.csv").write_text(
        "study;image;view\n09;cut.png;\n007;a.png;\n3;a.dcm;PA\n007;b.png;\n3;b.dcm;\n4;gone;\n"
    )
    result = invoke("hou films.csv --output out/table.csv")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "Studies: 4, with an error: 2" in result.stderr
    with (folder / "out/table.csv").open() as file:
        rows = {row["study_id"]: row for row in csv.DictReader(file)}
    assert list(rows) == ["09", "007", "3", "4"]
    assert "cut.png: image file is truncated" in rows["09"]["error"]
    assert rows["09"]["report"] == rows["09"]["Edema"] == rows["007"]["error"] == ""
    alone = predict("hou a.png b.png")
    assert rows["007"]["report"] == alone["report"]
    assert float(rows["007"]["Edema"]) == pytest.approx(alone["observations"]["Edema"], abs=1e-4)
    assert rows["3"]["frontal"] == str(folder / "b.dcm")


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("parquet", pd.read_parquet),
        ("json", pd.read_json),
        ("tsv", pd.read_table),
        ("xlsx", lambda path: pd.read_excel(path, engine="calamine")),
    ],
)
def test_table_is_written_as_its_suffix_says(tmp_path, suffix, read):
    assert invoke(f"hou one.csv --output {tmp_path}/out.{suffix}").exit_code == 0
    assert list(read(tmp_path / f"out.{suffix}")["report"]) == [predict("hou b.png")["report"]]


def test_evidence_is_refused_where_the_model_gives_none():
    assert "gives no evidence" in invoke("hou b.png --evidence drawn").stderr


def test_report_in_the_table_stays_text(folder):
    invoke("random one.csv --output text.csv")
    assert "1,'=Report" in (folder / "text.csv").read_text()


def test_manifest_with_no_readable_study_fails(folder):
    (folder / "bad.csv").write_text("study,image\n1,gone.png\n")
    result = invoke("random bad.csv --output bad-out.csv")
    assert result.exit_code == 1
    assert "gone.png: No such file" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("hou", "No film was given"),
        ("hou a.png", "a.png is refused: it is a lateral film"),
        ("hou a.png cut.png --json", "cut.png cannot be read"),
        ("hou a.png b.png a.dcm", "3 films were given"),
        ("hou one.csv", "Give a manifest with --output"),
        ("hou one.csv b.png --output o.csv", "Give a manifest alone"),
        ("hou a.png --output o.csv", "--output is for a manifest"),
        ("hou one.csv --output one.csv", "is an input"),
        ("hou one.csv --output b.png", "is an input"),
        ("hou one.csv --output a.png/o.csv", "cannot be written"),
        ("absent b.png", "absent"),
    ],
)
def test_misuse_gives_one_message(arguments, cause):
    result = invoke(arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize("cut", [True, False], ids=["cut", "missing"])
@pytest.mark.parametrize(
    "file", ["model.json", "weights.safetensors", "vocabulary.parquet", "templates.parquet"]
)
def test_damaged_folder_is_refused_by_the_files_name(folder, tmp_path, file, cut):
    path = shutil.copytree(folder / "hrg", tmp_path / "copy") / file
    path.write_bytes(path.read_bytes()[:-20]) if cut else path.unlink()
    result = invoke(f"{path.parent} a.png b.png --json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert file in result.stderr


def test_table_with_changed_bytes_is_refused(folder, tmp_path):
    path = shutil.copytree(folder / "hrg", tmp_path / "copy") / "vocabulary.parquet"
    path.write_bytes(path.read_bytes().replace(b"heart", b"h\xffart"))
    assert invoke(f"{path.parent} b.png").stderr.startswith(f"Error: {path.parent}")


def test_plugins_code_runs_only_if_trusted(tmp_path):
    overlay = {
        "plugins": [str(bundle.ROOT / "examples/gru_plugin.py")],
        "systems": {"gru": {"encoder": "cnn", "decoder": "gru"}},
    }
    save_system(
        builders.system(plans.systems(**overlay)["gru"].settings), pd.DataFrame(), tmp_path / "gru"
    )
    assert "--trust-code" in invoke(f"{tmp_path}/gru b.png").stderr
    assert "report" in predict(f"{tmp_path}/gru b.png --trust-code")


def test_png_is_read_without_pydicom():
    code = (
        "import sys; from cxrgen.images.study_films import read_study; read_study('b.png');"
        "assert 'pydicom' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module")
def forty(tmp_path_factory):
    """A manifest that is longer than a batch, and its films."""
    folder = tmp_path_factory.mktemp("forty")
    films = np.stack([pictures.phantom(seed, size=24) for seed in range(40)])
    for row, film in enumerate(films):
        Image.fromarray(film).save(folder / f"{row}.png")
    (folder / "31.png").unlink()
    rows = "".join(f"{n},{n}.png,ward {n}\n" for n in range(40))
    (folder / "in.csv").write_text(f"study,image,note\n{rows}")
    return folder / "in.csv", films


def test_manifest_longer_than_a_batch_keeps_each_report_with_its_study(folder, forty, tmp_path):
    manifest, films = forty
    invoke(f"random {manifest} --output {tmp_path}/out.csv")
    reports = builders.reports(load_model(folder / "random"), np.stack([films, films], axis=1))
    expected = [f"'{report}" for report in reports]
    expected[31] = ""
    assert list(pd.read_csv(tmp_path / "out.csv")["report"].fillna("")) == expected


def test_manifest_may_have_its_own_headings_and_oblique_films(folder):
    rows = "Nº,image,view,split\n1,a.png,RAO,x\n1,b.png,AP portable,y\n2,a.dcm,oblique,\n"
    (folder / "mine.csv").write_text(rows, "cp1252")
    assert (
        invoke("random mine.csv -o mine-out.csv --column study=Nº --encoding cp1252").exit_code == 0
    )
    table = pd.read_csv(folder / "mine-out.csv")
    assert table["lateral"][0] == str(folder / "b.png")
    assert table["error"][1] == "each film is neither frontal nor lateral"


def test_stopped_run_keeps_its_rows(forty, tmp_path, monkeypatch):
    output, generate, on_disk = tmp_path / "out.csv", Floor.generate, []

    def stopping(model, studies):
        for place, prediction in enumerate(generate(model, studies)):
            if output.exists() and place == 3:
                on_disk.append(len(pd.read_csv(output)))  # What a kill would leave.
                raise KeyboardInterrupt
            yield prediction

    monkeypatch.setattr(Floor, "generate", stopping)
    result = invoke(f"random {forty[0]} --output {output}")
    assert result.exit_code != 0
    assert "has 35 of 40 studies" in result.stderr
    assert (on_disk, list(pd.read_csv(output)["study_id"])) == ([32], list(range(35)))


@pytest.fixture
def old_table(tmp_path):
    (output := tmp_path / "out.csv").write_text("old")
    output.chmod(0o600)
    return output


def tables(folder):
    """Each file's number of rows, or "old". All must be as private as the old table."""
    assert {path.stat().st_mode & 0o777 for path in folder.iterdir()} == {0o600}
    return {
        path.name: "old" if path.read_text() == "old" else len(pd.read_csv(path))
        for path in folder.iterdir()
    }


@pytest.mark.parametrize("fault", [KeyboardInterrupt, CxrgenError("No memory.")])
def test_stopped_run_keeps_the_old_table_and_its_own_rows(forty, old_table, monkeypatch, fault):
    generate, batches = Floor.generate, []

    def stopping(model, studies):
        batches.append(studies)
        if len(batches) == 2:
            raise fault
        return generate(model, studies)

    monkeypatch.setattr(Floor, "generate", stopping)
    result = invoke(f"random {forty[0]} --output {old_table}")
    assert result.exit_code != 0
    assert "out.csv is as it was" in result.stderr
    assert "out.partial1.csv has 32 of 40 studies" in result.stderr
    assert tables(old_table.parent) == {"out.csv": "old", "out.partial1.csv": 32}
    assert invoke(f"random {forty[0]} --output {old_table}").exit_code == 0
    assert tables(old_table.parent) == {"out.csv": 40, "out.partial1.csv": 32}


def test_killed_run_keeps_the_old_table_and_its_own_rows(forty, old_table):
    code = (
        "import os, signal; from cxrgen.cli import main; from cxrgen.api import predict as module\n"
        "save = module.GrowingTable.save_if_due\n"
        "module.GrowingTable.save_if_due = lambda t: (save(t), os.kill(os.getpid(), 9))\n"
        "main.app()"
    )
    command = [sys.executable, "-c", code, "predict", "random", forty[0], "-o", old_table]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert tables(old_table.parent) == {"out.csv": "old", "out.partial1.csv": 32}


def test_run_that_reads_no_study_keeps_the_old_table(folder, old_table):
    (folder / "bad.csv").write_text("study,image\n1,gone.png\n")
    result = invoke(f"random bad.csv --output {old_table}")
    assert result.exit_code == 1
    assert "out.partial1.csv has each study's reason" in result.stderr
    assert tables(old_table.parent) == {"out.csv": "old", "out.partial1.csv": 1}


def test_finished_run_replaces_the_table_behind_a_link(old_table):
    (link := old_table.with_name("link.csv")).symlink_to(old_table)
    assert invoke(f"random one.csv --output {link}").exit_code == 0
    assert (link.is_symlink(), tables(link.parent)) == (True, {"out.csv": 1, "link.csv": 1})


def test_findings_that_were_not_assessed_are_shown_in_every_output(tmp_path, monkeypatch):
    generate, unseen = Floor.generate, ["pneumothorax", "free air"]
    assert "Not assessed" not in invoke("random a.png b.png").stdout
    monkeypatch.setattr(
        Floor,
        "generate",
        lambda *given: [replace(p, not_assessed=unseen) for p in generate(*given)],
    )
    assert "Not assessed: pneumothorax, free air" in invoke("random a.png b.png").stdout
    assert predict("random a.png b.png")["not_assessed"] == unseen
    invoke(f"random one.csv --output {tmp_path}/out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["not_assessed"]) == ["pneumothorax;free air"]


@pytest.mark.parametrize("name", ["hou", "random"])
def test_manifests_films_are_each_opened_once(folder, tmp_path, monkeypatch, name):
    (folder / "pair.csv").write_text("study,image\n1,a.png\n1,b.png\n")
    opened, open_image = [], Image.open
    monkeypatch.setattr(
        Image,
        "open",
        lambda path, **options: opened.append(path.name) or open_image(path, **options),
    )
    invoke(f"{name} pair.csv --output {tmp_path}/out.csv")
    assert opened == ["a.png", "b.png"]


def test_picture_that_is_no_chest_film_is_refused_unless_forced():
    result = invoke("random noise.png b.png")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "noise.png is refused: it looks like noise" in result.stderr
    assert "--force" in result.stderr
    forced = predict("random noise.png b.png --force")
    assert forced["report"].startswith("=Report")
    assert "noise.png would be refused: it looks like noise" in forced["warnings"][0]


@pytest.mark.parametrize(("option", "column"), [("", "error"), ("--force", "warning")])
def test_refused_study_has_its_reason_and_stops_no_other(folder, tmp_path, option, column):
    (folder / "mixed.csv").write_text("study,image\n1,noise.png\n2,b.png\n")
    assert invoke(f"random mixed.csv --output {tmp_path}/out.csv {option}").exit_code == 0
    table = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert "looks like noise" in table[column][0]
    assert list(table["report"] != "") == [bool(option), True]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (ImageOps.invert, "inverted"),
        (ImageOps.flip, "flipped top to bottom"),
        (lambda film: film.rotate(180), "rotated by a half turn"),
        (lambda film: film.rotate(90), "rotated by a quarter turn clockwise"),
    ],
)
def test_corrected_film_gives_the_upright_films_report_and_says_so(tmp_path, change, words):
    change(Image.open("b.png")).save(tmp_path / "x.png")
    (tmp_path / "in.csv").write_text("study,image\n1,x.png\n")
    expected, printed = predict("random b.png"), predict(f"random {tmp_path}/x.png")
    invoke(f"random {tmp_path}/in.csv -o {tmp_path}/out.json")
    (row,) = json.loads((tmp_path / "out.json").read_text())
    assert printed["report"] == row["report"] == expected["report"]
    assert all(f"x.png was {words}," in note for note in (printed["warnings"][0], row["warning"]))


def test_evidence_is_drawn_on_the_corrected_film(tmp_path):
    evidence = {"effusion": Evidence(0.9, False, np.eye(2, dtype=np.float32))}
    ImageOps.flip(Image.open("b.png")).save(tmp_path / "x.png")
    for name, film in (("upright", "b.png"), ("flipped", tmp_path / "x.png")):
        draw_evidence(read_study(film), evidence, tmp_path / name)
    upright, flipped = (path.read_bytes() for path in tmp_path.glob("*/effusion.png"))
    assert upright == flipped


def test_border_changes_the_report_neither_here_nor_in_the_workflow(folder):
    ImageOps.expand(Image.open("b.png"), (20, 0)).save("barred.png")
    ImageOps.expand(Image.open("a.png"), 7, 255).save("framed.png")
    expected = predict("random a.png b.png")["report"]
    assert predict("random framed.png barred.png")["report"] == expected
    assert as_the_workflow(folder, "random", 24, "barred.png", "framed.png")[0] == expected


def test_film_unlike_the_training_set_brings_a_warning(folder, tmp_path):
    SAMPLES.write(made_up_samples(["train"] * 30).assign(image_row=range(30)), tmp_path / "s")
    drawn = [
        Image.fromarray(pictures.phantom(n, view)) for n in range(30) for view in pictures.DRAW
    ]
    np.save(
        tmp_path / "films.npy", np.reshape([squash(film, 24) for film in drawn], (30, 2, 24, 24))
    )
    model = shutil.copytree(folder / "random", tmp_path / "model")
    SUMMARY.write(summarize_films(tmp_path / "s", tmp_path / "films.npy"), model / SUMMARY_FILE)
    Image.open("b.png").point(lambda level: level // 2).save("dim.png")
    assert predict(f"{model} a.png b.png")["warnings"] == []
    (warning,) = predict(f"{model} a.png dim.png")["warnings"]
    assert "dim.png is unlike the frontal films of the training set: it is darker" in warning


@pytest.mark.parametrize("model", ["random", "hou"])
def test_indication_is_refused_for_a_model_that_reads_none(model):
    result = invoke(f"{model} a.png b.png --indication cough")
    assert (result.exit_code, result.stdout) == (1, "")
    assert f"{model} reads no indication" in result.stderr


def test_model_that_reads_the_indication_warns_where_it_has_none(folder, tmp_path):
    model = tmp_path / "model"
    save_floor(model, ["Hazy.", "Clear."], ["cough", ""], floor="indication", constant_row=1)
    missing = "This model was trained to read the indication, and none was given."
    given, without = (predict(f"{model} a.png b.png {flag}") for flag in ("--indication cough", ""))
    assert (given["report"], given["warnings"]) == ("Hazy.", [])
    assert (without["report"], without["warnings"]) == ("Clear.", [missing])

    (folder / "why.csv").write_text("study,image,indication\n1,b.png,cough\n2,b.dcm,\n")
    for name, expected in ((model, [False, True]), ("random", [False, False])):
        assert invoke(f"{name} why.csv -o {tmp_path}/out.csv").exit_code == 0
        assert [
            missing in cell for cell in pd.read_csv(tmp_path / "out.csv")["warning"]
        ] == expected


def test_network_says_whether_it_reads_the_indication(folder, tmp_path):
    system = load_system(folder / "hrg")
    system.architecture = system.architecture.model_copy(update={"reads_indication": True})
    save_system(system, pd.DataFrame(), tmp_path / "model")
    assert Predictor(tmp_path / "model").reads_indication is True


@pytest.mark.parametrize(
    ("old", "status"),
    [
        ("study_id,report\n1,Clear.\n02,Clear.\n", 1),
        ("study_id,report\n02,Clear.\n", 1),
        ("study_id,report\n7,Clear.\n8,Clear.\n", 1),
        ("report\nClear.\nClear.\n", 1),
        ("study_id,report\n1,Clear.\n02,\n3,Clear.\n", 0),
        ("study_id,report\n7,Clear.\n", 0),
    ],
)
def test_failures_cost_an_old_table_no_report(folder, old_table, old, status):
    old_table.write_text(old)
    (folder / "half.csv").write_text("study,image\n1,a.png\n1,b.png\n02,gone.png\n")
    result = invoke(f"random half.csv --output {old_table}")
    assert (result.exit_code, old_table.read_text() == old) == (status, bool(status))
    assert ("out.partial1.csv has this run's rows" in result.stderr) == bool(status)
    assert tables(old_table.parent)["out.partial1.csv" if status else "out.csv"] == 2
