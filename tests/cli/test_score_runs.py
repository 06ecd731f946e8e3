"""What a paper's evaluation needs of `cxrgen score`: runs, a baseline, groups, errors and LaTeX."""

import json
from pathlib import Path
from statistics import mean, stdev

import pandas as pd
import pytest
from documents import all_text, typeset
from typer.testing import CliRunner

import cxrgen
from cxrgen.cli.main import app
from cxrgen.errors import CxrgenError
from cxrgen.metrics.settings import PRIMARY

CLEAR = "The lungs are clear."
TEXTS = ["Mild edema is seen.", "The heart is enlarged.", "A small left pneumothorax.", CLEAR]
STUDIES = pd.DataFrame({"study_id": [f"Q{n}" for n in range(80)], "reference": TEXTS * 20})
STUDIES["Site"] = ["North"] * 30 + [" north"] * 10 + ["South"] * 36 + ["", " ", "Isle", "Isle"]
OPTIONS = {"references": "refs.csv", "tokens": "r2gen", "skip": ["meteor"]}
CAPTION = r"Ours & 100% of \input{x}"


def write_run(path, right):
    """A run that is right on its first studies, and calls the rest clear."""
    Path(path).parent.mkdir(exist_ok=True)
    generated = [*STUDIES["reference"][:right], *[CLEAR] * (80 - right)]
    STUDIES[["study_id"]].assign(generated=generated).to_csv(path, index=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    STUDIES.to_csv(folder / "refs.csv", index=False)
    for seed in range(3):
        write_run(folder / f"old/seed{seed}.csv", 16 + seed)
        write_run(folder / f"new.v2/seed{seed}.csv", 68 + seed)
    write_run(folder / "twin.csv", 70)
    for stray in ("README.md", ".hidden.csv", "~$seed0.xlsx"):
        (folder / "old" / stray).write_text("Not a run.")
    return folder


@pytest.fixture(autouse=True)
def within(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def printed(folder):
    line = "score old new.v2/ --references refs.csv --tokens r2gen --skip meteor --baseline old "
    line += "--by site --by normal --output out --per-study rows.csv --latex paper-table.tex "
    line += "--latex-metrics finding_f1_pooled,contradictions --label tab:ours"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        result = CliRunner().invoke(app, [*line.split(), "--caption", CAPTION])
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def found(folder, printed):
    return json.loads((folder / "out/scores.json").read_text())


def test_folder_is_one_system_with_the_mean_and_spread_of_its_files(found, printed):
    assert {name: system["runs"] for name, system in found["systems"].items()} == {
        "old": 3,
        "new.v2": 3,
    }
    alone = [cxrgen.score(f"old/seed{seed}.csv", **OPTIONS, only=["cider"]) for seed in range(3)]
    values, old = [run["cider"] for run in alone], found["systems"]["old"]
    assert (old["cider"], old["spread"]["cider"]) == pytest.approx((mean(values), stdev(values)))
    assert (alone[0]["runs"], alone[0]["spread"]["cider"]) == (1, None)
    assert "sd of 3 runs" in printed


def test_only_primary_tests_against_the_baseline_are_corrected(found, printed):
    claims = [test for test in found["comparisons"] if test["p_holm"] is not None]
    assert {(test["system"], test["against"], test["metric"]) for test in claims} == {
        ("new.v2", "old", metric) for metric in PRIMARY
    }
    assert all(test["difference"] > 0 for test in claims)
    assert "the 3 against another system" in found["correction"]
    assert found["correction"] in printed


def test_many_systems_without_a_baseline_are_judged_against_the_floor():
    files = ["twin.csv", "old/seed0.csv", "new.v2/seed0.csv"]
    found = cxrgen.score(*files, **OPTIONS, primary="bleu_4", only=["bleu"])
    assert [(test["against"], test["metric"]) for test in found["claims"]] == [
        ("constant", "bleu_4")
    ] * 3
    assert len({(test["system"], test["against"]) for test in found["comparisons"]}) == 3


def test_copy_of_a_run_counts_once_and_the_references_are_no_run(tmp_path):
    for name in ("a", "b"):
        write_run(tmp_path / f"{name}.csv", 40)
    STUDIES.to_csv(tmp_path / "refs.csv", index=False)
    found = cxrgen.score(
        tmp_path,
        **OPTIONS | {"references": tmp_path / "refs.csv"},
        only=["repeats"],
        latex=tmp_path / "table.tex",
    )
    assert found["runs"] == 1
    assert "b.csv holds the same reports" in (tmp_path / "table.tex").read_text()
    assert any("b.csv holds the same reports as a.csv" in text for text in found["warnings"])


def test_errors_count_each_finding_and_lead_to_the_studies(found, folder):
    (edema,) = (row for row in found["systems"]["old"]["errors"] if row["finding"] == "edema")
    assert [edema[name] for name in ("right", "missed", "invented")] == pytest.approx(
        [14 / 3, 46 / 3, 0]
    )
    rows = pd.read_csv(folder / "rows.csv").query("system == 'old' and run == 'seed0.csv'")
    assert list(rows["study_id"][rows["missed"] == "edema"]) == [f"Q{n}" for n in range(16, 80, 4)]
    assert "studies.html?system=old&finding=edema&error=missed" in all_text(
        folder / "out/index.html"
    )


def test_group_has_the_scores_of_its_studies_alone(found, tmp_path):
    sites, normal = (found["systems"]["old"]["groups"][name] for name in ("site", "normal"))
    assert {name: (group["rows"], group["too_small"]) for name, group in sites.items()} == {
        "(withheld 1)": (2, True),
        "(withheld 2)": (2, True),
        "North": (40, False),
        "South": (36, False),
    }
    STUDIES[:40].to_csv(tmp_path / "north.csv", index=False)
    alone = cxrgen.score("old", **OPTIONS | {"references": tmp_path / "north.csv"})
    for name in ("finding_f1_pooled", "f1_macro", "bleu_4", "rouge_l"):
        assert sites["North"][name] == pytest.approx(alone[name])
        assert sites["North"]["intervals"][name] == pytest.approx(
            alone["intervals"][name], abs=0.05
        )
    assert not any(sites["(withheld 2)"]["intervals"][name] for name in PRIMARY)
    assert (normal["normal"]["finding_f1"], normal["abnormal"]["rows"]) == (1, 60)


def test_rare_groups_name_is_printed_but_is_in_no_file_that_gets_passed_on(printed, folder):
    assert all(name in printed for name in ("Isle", "(blank)", "too small to judge"))
    shared = [folder / "out/index.html", folder / "out/scores.json", *folder.glob("out/tables/*")]
    assert [path.name for path in shared if "Isle" in all_text(path)] == []


def test_study_whose_films_differ_in_a_column_is_in_a_group_of_both(tmp_path):
    films = pd.concat([STUDIES.assign(view="PA"), STUDIES[:20].assign(view="Lateral")])
    films.to_csv(tmp_path / "films.csv", index=False)
    found = cxrgen.score("twin.csv", **OPTIONS | {"references": tmp_path / "films.csv"}, by="view")
    assert {name: group["rows"] for name, group in found["groups"]["view"].items()} == {
        "Lateral + PA": 20,
        "PA": 60,
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "mine"}, "'mine' is not one of old, constant"),
        ({"primary": ["CIDEr"]}, "--primary: 'CIDEr' is not one of"),
        (
            {"latex_metrics": ["meteor"], "latex": "t.tex"},
            "--latex-metrics: 'meteor' is not one of",
        ),
        ({"label": "a}b"}, "label: String should match"),
        ({"by": ["sex"]}, "no column 'sex' to group by.*Site"),
        ({"by": ["study_id"]}, "holds ids or reports"),
        ({"caption": "Ours"}, "Give --latex or --output"),
        ({"per_study": "old/rows.csv"}, "would lie among a system's runs"),
    ],
)
def test_mistake_is_refused(options, message):
    with pytest.raises(CxrgenError, match=message):
        cxrgen.score("old", **OPTIONS, **options)


def test_stray_table_in_a_folder_is_named_as_a_run(tmp_path):
    write_run(tmp_path / "seed0.csv", 40)
    (tmp_path / "config.json").write_text('{"rate": 0.1, "layers": [1, 2]}')
    with pytest.raises(CxrgenError, match=r"config\.json.*Every table in a folder is"):
        cxrgen.score(tmp_path, **OPTIONS)


def test_empty_folder_is_refused(tmp_path):
    with pytest.raises(CxrgenError, match="holds no file of reports"):
        cxrgen.score(tmp_path, **OPTIONS)


def test_only_a_real_lead_is_bold(printed, tmp_path):
    table = Path("paper-table.tex").read_text()
    (bold,) = (line for line in table.splitlines() if r"\textbf" in line)
    assert bold.startswith("new.v2 & \\textbf")
    assert bold.count(r"\textbf") == 1
    assert r"\label{tab:ours}" in table
    cxrgen.score("twin.csv", "new.v2/seed0.csv", **OPTIONS, latex=tmp_path / "close.tex")
    assert r"\textbf" not in (tmp_path / "close.tex").read_text()


def test_each_table_for_a_paper_is_one_tabular_that_fits_a_two_column_page(printed, folder):
    names = ["paper-table.tex", *(f"out/tables/{name}.tex" for name in ("language", "clinical"))]
    for name in names:
        assert Path(name).read_text().count(r"\begin{tabular}") == 1
    text = " ".join(typeset(folder, *names, layout="twocolumn").split())
    assert "Ours & 100% of" in text
    assert text.count("constant (floor)") == 3
    assert "Overfull" not in (folder / "paper.log").read_text(errors="replace")
