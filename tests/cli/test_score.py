import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from cxrgen.cli.main import app
from cxrgen.labels.sections import MAX_REPORT_CHARACTERS
from cxrgen.metrics.java import java_available

HEADER = ("reference", "generated")
LANGUAGE = ["bleu_1", "bleu_2", "bleu_3", "bleu_4", "rouge_l", "cider"]
CLINICAL = [
    f"{ratio}_{average}"
    for ratio in ("precision", "recall", "f1")
    for average in ("macro", "micro", "example")
]
REFERENCES = [
    "Marked cardiomegaly shows today.",
    "A small pneumothorax persists.",
    "Diffuse edema has developed.",
]
PERFECT = [(text, text) for text in REFERENCES]


@pytest.fixture(autouse=True)
def java_only_on_request(request, tmp_path, monkeypatch):
    """METEOR takes seconds to start."""
    if "java" not in request.fixturenames:
        monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def java():
    if not java_available():
        pytest.skip("Java is not installed")


def invoke(folder, rows, *options, header=HEADER):
    with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return CliRunner().invoke(app, ["score", str(folder / "in.csv"), *options])


def score(folder, rows, *options, header=HEADER):
    result = invoke(folder, rows, "--json", *options, header=header)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


def test_perfect_reports_get_full_marks_on_every_metric(tmp_path, java):
    scores = score(tmp_path, PERFECT)
    assert [scores[name] for name in LANGUAGE] == pytest.approx([1, 1, 1, 1, 1, 10])
    assert scores["meteor"] == pytest.approx(1)
    assert scores["intervals"]["meteor"] is None
    for name in CLINICAL:
        assert scores[name] == pytest.approx(3 / 14 if name.endswith("macro") else 1)
    assert (scores["cider_shuffled"], scores["f1_macro_shuffled"]) == (0, 0)
    facts = [scores[name] for name in ("distinct", "rows", "tokens", "labeler", "warnings")]
    assert facts == [3, 3, "coco", "builtin", []]


def test_columns_are_taken_by_name_and_a_hedge_counts_as_positive(tmp_path):
    rows = [("Possible edema.", "7", "Edema. Cardiomegaly."), ("Fracture.", "8", "Fracture.")]
    scores = score(tmp_path, rows, header=("Generated", "id", "Reference"))
    assert (scores["precision_micro"], scores["recall_micro"]) == pytest.approx((1, 2 / 3))
    assert scores["intervals"]["recall_micro"] is None


def test_contradictions_are_read_before_tokens_lose_their_full_stops(tmp_path):
    scores = score(tmp_path, [PERFECT[0], (REFERENCES[1], "No edema. Florid edema.")])
    assert (scores["contradictions"], scores["contradictions_reference"]) == (0.5, 0)
    assert scores["intervals"]["contradictions"] == pytest.approx([0.0126, 0.9874], abs=1e-4)


@pytest.mark.parametrize(("tokens", "matched"), [("coco", 1 / 2), ("r2gen", 2 / 3)])
def test_only_r2gen_tokens_count_the_full_stop(tmp_path, tokens, matched):
    scores = score(tmp_path, [("Left effusion.", "Right effusion.")], "--tokens", tokens)
    assert scores["bleu_1"] == pytest.approx(matched)


def test_accent_is_the_same_however_it_was_saved(tmp_path):
    scores = score(tmp_path, [("M\u00f6nckeberg sclerosis.", "Mo\u0308nckeberg sclerosis.")])
    assert scores["rouge_l"] == 1


@pytest.mark.parametrize(("tokens", "used"), [("coco", "coco-approximate"), ("r2gen", "r2gen")])
def test_without_java_meteor_is_missing_and_stderr_says_why(tmp_path, tokens, used):
    result = invoke(tmp_path, PERFECT, "--json", "--tokens", tokens)
    scores = json.loads(result.stdout)
    assert (scores["meteor"], scores["intervals"]["meteor"], scores["tokens"]) == (None, None, used)
    assert "Java was not found" in result.stderr
    assert ("approximated" in result.stderr) == (tokens == "coco")


def test_one_row_has_no_cider_and_no_intervals_and_has_not_collapsed(tmp_path):
    scores = score(tmp_path, PERFECT[:1])
    assert [scores[name] for name in ("cider", "cider_shuffled", "f1_macro_shuffled")] == [None] * 3
    assert set(scores["intervals"].values()) == {None}
    assert scores["rouge_l"] == 1
    assert "CIDEr is missing" in str(scores["warnings"])
    assert "collapsed" not in str(scores["warnings"])


@pytest.mark.parametrize(("uncertain", "f1"), [("positive", 1), ("negative", 0)])
def test_tables_say_how_uncertain_counts_and_what_a_perfect_system_scores(tmp_path, uncertain, f1):
    rows, out = [("Edema.", "Possible edema."), ("Fracture.", "Possible fracture.")], tmp_path / "o"
    printed = invoke(tmp_path, rows, "--uncertain", uncertain, "-o", str(out)).stdout
    assert json.loads((out / "scores.json").read_text())["f1_micro"] == f1
    tables = {path.stem: path.read_text() for path in out.glob("tables/*.md")}
    for text in (printed, tables["clinical"], tables["observations"], tables["comparisons"]):
        assert f"labeler builtin, with uncertain counted as {uncertain}." in text
    for text in (printed, tables["clinical"], tables["observations"]):
        assert "2 of them occur in the references, so a perfect system scores 0.143" in text
    assert ('"findings": ["Edema"], "not_assessed"' in (out / "studies.html").read_text()) == f1


def test_table_shows_values_intervals_and_what_is_missing(tmp_path):
    heading, _, _, *lines = invoke(tmp_path, [PERFECT[0], (REFERENCES[1], "")]).stdout.splitlines()
    table = {metric: rest[:-1] for metric, *rest in map(str.split, lines[: lines.index("")])}
    assert heading == "Rows: 2. Tokens: coco-approximate. Labeler: builtin."
    assert table["rouge_l"] == ["0.500"]
    assert table["contradictions"] == ["0.000", "0.000", "to", "0.842"]
    assert (table["meteor"], table["distinct"]) == (["missing"], ["2"])
    assert set(table) > {*LANGUAGE, *CLINICAL}


@pytest.mark.parametrize(
    ("rows", "distinct", "collapsed"), [(2, 1, True), (2, 2, False), (60, 2, True), (60, 3, False)]
)
def test_few_distinct_reports_bring_a_warning(tmp_path, rows, distinct, collapsed):
    pairs = [(f"Film {row}.", REFERENCES[row % distinct]) for row in range(rows)]
    assert ("has collapsed" in invoke(tmp_path, pairs).stderr) == collapsed


def test_empty_generated_reports_score_zero_and_a_row_of_empty_cells_is_no_study(tmp_path):
    scores = score(tmp_path, [*((text, "") for text in REFERENCES), ("", " ")])
    assert {scores[name] for name in (*LANGUAGE, *CLINICAL)} == {0}
    assert scores["rows"] == 3


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        (HEADER, [(".", "Edema."), ("", "Edema.")], "the reference is empty for every study"),
        ((*HEADER, "id"), [("", "", "7")], "the reference is empty"),
        (("reference", "report"), PERFECT, "no column 'generated'"),
        (("other", "generated"), PERFECT, "no column 'reference'"),
        (HEADER, [], "no rows"),
        (HEADER, [("", "")], "no rows"),
        (HEADER, [("Edema.", "a" * (MAX_REPORT_CHARACTERS + 1))], "row 1 below the header"),
    ],
)
def test_table_that_cannot_be_scored_is_refused_with_its_cause(tmp_path, header, rows, cause):
    result = invoke(tmp_path, rows, "--json", header=header)
    assert (result.exit_code, result.stdout) == (1, "")
    assert "in.csv" in result.stderr
    assert cause in result.stderr


def test_neither_score_nor_label_imports_torch(tmp_path):
    (tmp_path / "in.csv").write_text("reference,generated\nEdema.,Edema.\n")
    script = (
        "import sys; from cxrgen.cli.main import app\n"
        "app(['score', 'in.csv'], standalone_mode=False)\n"
        "app(['label', 'in.csv', '--column=generated', '-o', 'out.csv'], standalone_mode=False)\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert {"cxrgen.metrics.scorer", "cxrgen.api.label"} <= set(modules.split())
    assert not {"torch", "snakemake"} & set(modules.split())


def test_constant_report_gets_its_known_scores_on_r2gens_test_split(tmp_path, real_data):
    studies = json.loads((real_data / "iu-xray/r2gen-annotation.json").read_text())["test"]
    constant = (
        "The heart size and mediastinal silhouette are within normal limits. No pneumothorax or "
        "pleural effusions. The lungs are clear. No focal consolidations. The osseous structures "
        "are intact."
    )
    rows = [(study["report"], constant) for study in studies]
    scores = score(tmp_path, rows, "--tokens", "r2gen")
    assert [scores[name] for name in ("bleu_1", "bleu_4", "rouge_l", "cider")] == pytest.approx(
        [0.495, 0.161, 0.374, 0.289], abs=0.005
    )
    assert (scores["rows"], scores["distinct"]) == (590, 1)
    assert scores["cider_shuffled"] == pytest.approx(scores["cider"])


def test_unreadable_references_earn_no_marks_and_are_counted(tmp_path):
    spanish = ["Derrame pleural derecho.", "Aumento de la silueta cardiaca."]
    scores = score(tmp_path, [(text, "The lungs are clear.") for text in spanish])
    assert scores["f1_micro"] == 0
    assert "2 of 2 references could not be read" in str(scores["warnings"])


def test_exported_text_and_placeholders_score_as_their_clean_twins(tmp_path):
    clean = [("No effusion.\nEdema.", "Edema.\nNo effusion."), ("Fracture.", "")]
    exported = [(r"No effusion.\nEdema.", "Edema.<br>No e\ufb00usion."), ("Fracture.", "nan")]
    assert score(tmp_path, exported) == score(tmp_path, clean)


def test_chosen_metrics_keep_their_values_and_the_others_are_missing_without_a_warning(tmp_path):
    rows = [*zip(REFERENCES, REFERENCES[:2] * 2, strict=False)]
    every = score(tmp_path, rows, "--tokens", "r2gen")
    some = score(tmp_path, rows, "--tokens", "r2gen", "--only", "bleu_4,f1_macro")
    for name in ("bleu_1", "bleu_4", "f1_macro"):
        assert (some[name], some["intervals"][name]) == (every[name], every["intervals"][name])
    assert [some[name] for name in ("rouge_l", "cider", "finding_f1")] == [None] * 3
    assert (len(every["warnings"]), some["warnings"]) == (1, [])
    text = invoke(tmp_path, rows, "--skip", "meteor,clinical")
    assert "rouge_l" in text.stdout
    assert not any(word in text.output for word in ("meteor", "METEOR", "f1_macro", "Edema"))
    assert "`coco` tokens are approximated" in text.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--only blue", "--only: 'blue' is not one of bleu"),
        ("--only cider --skip cider", "also asked for"),
        ("--skip bertscore", "not a default metric"),
        ("--only bleu --output page", "needs cider, clinical, findings"),
    ],
)
def test_choice_of_metrics_that_cannot_be_met_is_refused(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = invoke(tmp_path, PERFECT, *options.split())
    assert (result.exit_code, message in result.stderr) == (1, True)
