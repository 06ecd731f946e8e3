"""`cxrgen score` with references of their own, several files, and files to write."""

import html
import json
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import cxrgen
from cxrgen.api.score import system_names
from cxrgen.cli.main import app
from cxrgen.cohorts.schemas import SAMPLES
from cxrgen.errors import CxrgenError
from cxrgen.exports.references import pair
from cxrgen.exports.rows import ExportSettings
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.floors.method import Floors, FloorSettings
from cxrgen.methods.interface import Inputs, Studies
from cxrgen.text.constant_report import choose_constant
from cxrgen.training.packed import PackedStudies

TEST = {
    "CXR5": "Marked cardiomegaly shows today.",
    "CXR9": "A small pneumothorax persists.",
    "CXR7": "Diffuse edema has developed.",
    "CXR2": "The lungs are clear.",
}
TRAIN = {"CXR11": "A rib fracture is seen.", "CXR13": "There is a nodule."}
STUDIES = pd.DataFrame(
    [(study, text, "test" if study in TEST else "train") for study, text in (TRAIN | TEST).items()],
    columns=["study_id", "report", "split"],
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Without Java, whose METEOR takes seconds to start."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    write("refs.csv", STUDIES)
    write("perfect.json", dict(reversed(TEST.items())))


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))
    return Path(name)


def invoke(line):
    return CliRunner().invoke(app, ["score", *line.split()])


def score(line):
    result = invoke(f"{line} --json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


def paired(*files, references="refs.csv", split=None):
    return pair([*map(Path, files)], references and Path(references), ExportSettings(), None, split)


def annotation():
    splits = {"train": TRAIN, "test": TEST}
    return write(
        "annotation.json",
        {
            split: [
                {"id": f"{study}_IM-1", "report": text, "image_path": [f"{study}_IM-1/0.png"]}
                for study, text in studies.items()
            ]
            for split, studies in splits.items()
        },
    )


def manifest():
    frontal = STUDIES.assign(path=STUDIES["study_id"] + "a.png", view="PA")
    lateral = STUDIES.assign(path=STUDIES["study_id"] + "b.png", view="LL", report="")
    return write("manifest.csv", pd.concat([lateral, frontal]))


def samples():
    frame = STUDIES.rename(columns={"report": "findings"}).assign(
        patient_id="P", frontal="a.png", lateral="b.png", image_row=0, mesh=[[]] * len(STUDIES)
    )
    SAMPLES.write(frame.assign(**dict.fromkeys(OBSERVATIONS, False)), Path("samples.parquet"))
    return "samples.parquet"


def r2gengpt():
    return write("test_refs.json", {f"{study}_IM-1": [text] for study, text in TEST.items()})


@pytest.mark.parametrize(
    "references", [lambda: "refs.csv", annotation, manifest, samples, r2gengpt]
)
def test_every_form_of_references_gives_the_test_studies_by_id_or_by_order(references):
    pairing = paired(
        "perfect.json", write("res.csv", "\n".join(TEST.values())), references=references()
    )
    assert list(pairing.studies["reference"]) == list(TEST.values())
    for file in pairing.files:
        assert (file.reports, file.warnings) == (list(TEST.values()), [])
    assert pairing.warnings == []


def test_references_without_ids_pair_by_order_and_say_so_if_the_reports_have_ids():
    write("gts.csv", "\n".join(TEST.values()) + "\n\n")
    pairing = paired(write("res.csv", "A.\nB.\nC.\nD.\n"), "perfect.json", references="gts.csv")
    assert pairing.files[0].reports == ["A.", "B.", "C.", "D."]
    assert "the rows of perfect.json are taken to be in its order" in pairing.warnings[0]
    with pytest.raises(CxrgenError, match=r"res\.csv has 3 reports, and gts\.csv has [45] in all"):
        paired(write("res.csv", "A.\nB.\nC.\n"), references="gts.csv")


def test_of_a_report_a_film_a_manifests_frontal_one_is_scored():
    write("films.json", {"CXR5b": "Side.", "CXR5a": "Front."})
    assert paired("films.json", references=manifest()).files[0].reports[0] == "Front."


@pytest.mark.parametrize(
    ("given", "asked", "split", "scored", "warning"),
    [
        (["CXR5", "CXR9", "CXR7"], None, "test", TEST, ""),
        (TRAIN, None, "train", TRAIN, ""),
        (TRAIN | TEST, None, "test", TEST, "several splits"),
        (["CXR11", "CXR5"], None, "named", ["CXR11", "CXR5"], "several splits"),
        (["CXR5"], None, "test", TEST, "cover 1 of 4 studies"),
        (["CXR5"], "named", "named", ["CXR5"], ""),
        (TEST, "all", "all", TRAIN | TEST, ""),
    ],
)
def test_split_is_the_one_that_the_reports_are_of(given, asked, split, scored, warning):
    pairing = paired(write("a.json", dict.fromkeys(given, "Clear.")), split=asked)
    assert (pairing.split, list(pairing.studies["study_id"])) == (split, list(scored))
    assert [warning in said for said in pairing.warnings] == [True] * bool(warning)


def test_references_of_the_other_splits_are_kept_in_their_order():
    assert paired("perfect.json").validation == []
    write(
        "refs.csv", pd.concat([STUDIES, STUDIES[1::-1].assign(study_id=[3, 1], split="validate")])
    )
    pairing, texts = paired("perfect.json"), list(TRAIN.values())
    assert (pairing.training, pairing.validation) == (texts, texts[::-1])


def test_study_without_a_reference_is_left_out_and_named():
    write("refs.csv", STUDIES.replace(TEST["CXR9"], ""))
    pairing = paired("perfect.json")
    assert list(pairing.studies["study_id"]) == ["CXR5", "CXR7", "CXR2"]
    assert "empty reference for 1 study (CXR9)" in pairing.warnings[0]


def test_files_that_hold_their_references_must_agree_on_them():
    both = STUDIES.rename(columns={"report": "reference"}).assign(generated="Clear.")
    write("a.csv", both), write("b.csv", both[::-1])
    assert len(paired("a.csv", "b.csv", references=None).studies) == 6
    write("b.csv", both[::-1].drop(columns="study_id"))
    with pytest.raises(CxrgenError, match="row 1 below the header: its reference is not the one"):
        paired("a.csv", "b.csv", references=None)


def test_several_files_get_their_own_scores_a_floor_and_a_paired_test():
    write("normal.json", dict.fromkeys(TEST, choose_constant(list(TRAIN.values()), [])))
    both = score("perfect.json normal.json --references refs.csv")
    perfect, constant = both["systems"].values()
    assert perfect == score("perfect.json --references refs.csv")
    assert (perfect["rouge_l"], perfect["rows"], perfect["split"]) == (1, 4, "test")
    assert 0 < perfect["floor"]["rouge_l"] == constant["rouge_l"] < 1
    edema = [scores["observations"]["Edema"] for scores in (perfect, constant)]
    assert [(row["support"], row["recall"]) for row in edema] == [(1, 1), (1, 0)]
    (test,) = [test for test in both["comparisons"] if test["metric"] == "rouge_l"]
    assert (test["system"], test["against"]) == ("perfect", "normal")
    assert test["difference"] == pytest.approx(1 - constant["rouge_l"])
    assert test["low"] is None
    assert test["p_value"] >= 2 / 2**4


def test_text_says_which_references_and_shows_the_floor_observations_and_tests():
    result = invoke("perfect.json --references refs.csv")
    rows = {tuple(line.split()[:3]): line.split() for line in result.stdout.splitlines()}
    assert "References: the test split in refs.csv." in result.stdout
    assert ("recall_micro", "1.000", "0.000") in rows
    assert rows["Edema", "1", "1.000"][3:] == ["1.000", "1.000", "0.049", "to", "1.000"]
    assert float(rows["perfect", "constant", "finding_f1_pooled"][3]) > 0.5


def test_heading_and_json_say_which_columns_were_scored_and_how_rows_were_joined():
    write("named.csv", pd.DataFrame({"Image Index": list(TEST), "pred": TEST.values()}))
    write("lines.txt", "\n".join(TEST.values()))
    line = "named.csv lines.txt --references refs.csv"
    assert invoke(line).stdout.splitlines()[1:4] == [
        "Scored: the column 'pred' in named.csv, joined by id, from the column 'Image Index'.",
        "Scored: the texts in lines.txt, joined by order, as in refs.csv.",
        "References: the test split in refs.csv. They are in the column 'report'.",
    ]
    keys = ("report_column", "reference_column", "joined_by", "id_column")
    assert [[system[key] for key in keys] for system in score(line)["systems"].values()] == [
        ["pred", "report", "id", "Image Index"],
        [None, "report", "order", None],
    ]


def test_written_tables_and_page_say_what_was_read_and_why_a_row_was_left_out():
    write("both.csv", "gt,pred\nEdema.,Edema.\n,Clear.\nFracture.,Clear.\n")
    score("both.csv --output out --per-study rows.csv")
    for name in ("index.html", "tables/language.md", "tables/clinical.json"):
        text = html.unescape(Path("out", name).read_text())
        assert "the column 'pred' in both.csv, joined row by row" in text
        assert "the column 'gt' in both.csv" in text
    assert list(pd.read_csv("rows.csv")["note"].fillna("")) == ["", "not scored: no reference", ""]


def test_python_function_joins_by_the_ids_of_a_pandas_index():
    texts = pd.Series(TEST)[::-1]
    for reports in (texts, texts.to_frame("prediction")):
        assert cxrgen.score(reports, references="refs.csv", only=["rouge_l"])["rouge_l"] == 1


def test_patients_are_resampled_whole():
    write("half.json", TEST | {"CXR5": "x", "CXR7": "x"})
    alone = score("half.json --references refs.csv")
    write("refs.csv", STUDIES.assign(patient_id=["", "", "a", "a", "b", "b"]))
    together = score("half.json --references refs.csv")
    for scores, patients in ((alone, 4), (together, 2)):
        assert scores["patients"] == patients
        assert scores["intervals"]["repeats"] == pytest.approx([0, 1 - 0.025 ** (1 / patients)])


def test_per_study_has_every_row_of_the_input_and_then_the_studies_that_it_lacks():
    rows = [("CXR7", TEST["CXR7"], ""), ("=1+1", "=2", ""), ("7", TEST["CXR7"], "")]
    rows += [("CXR5", "", "Unreadable"), ("CXR2", "The lungs collapsed today.", "")]
    write("predicted.csv", pd.DataFrame(rows, columns=["study_id", "report", "error"]))
    scores = score("predicted.csv --references refs.csv --per-study out/rows.csv")
    table = pd.read_csv("out/rows.csv").astype(object).fillna(-1)
    assert table[["study_id", "rouge_l", "note"]].to_numpy().tolist() == [
        ["CXR7", 1, -1],
        ["'=1+1", -1, "not scored: extra"],
        ["CXR7", -1, "not scored: repeated"],
        ["CXR5", 0, -1],
        ["CXR2", 0.5, -1],
        ["CXR9", 0, "no row: scored as empty"],
    ]
    assert scores["rouge_l"] == 1.5 / 4
    assert "an error in place of the report for 1 study (CXR5)" in scores["warnings"][1]


def test_output_has_the_tables_the_json_and_a_page_of_every_row():
    write("constant.csv", "id,reference,generated\n1,Edema.,Edema.\n1,Fracture.,Clear.\n")
    scores = score("constant.csv --output out")
    assert "repeats 1 id (1)" in scores["warnings"][0]
    counted = [warning.replace("1 id (1)", "1 id") for warning in scores["warnings"]]
    assert json.loads(Path("out/scores.json").read_text()) == scores | {"warnings": counted}
    table = pd.read_csv("out/tables/language.csv").set_index("system")["ROUGE-L"]
    assert dict(table) == pytest.approx(
        {"constant": 0.5, "constant (floor)": scores["floor"]["rouge_l"]}
    )
    data = Path("out/studies.html").read_text().split('type="application/json">')[1]
    studies = json.loads(data.partition("</script>")[0])
    assert [(study["id"], study["reports"][0]["sentences"]) for study in studies] == [
        ("1 (row 1)", [["Edema.", "right", False]]),
        ("1 (row 2)", [["Clear.", "", False]]),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--per-study refs.csv", "refs.csv is an input"),
        ("--per-study link.csv", "link.csv is an input"),
        ("--per-study kept", "kept is not a regular file"),
        ("--output refs.csv", "refs.csv is not a folder"),
        ("--output out --per-study out/index.html", "needed by --output"),
        ("--output out --per-study out", "needed by --output"),
        ("kept/scores.json --output kept", "scores.json is an input"),
        ("./perfect.json", "perfect.json is given twice"),
        ("absent.csv", "absent.csv cannot be read"),
        ("--split val", "no split 'val'. Give --split train, test, all or named"),
        ("--split train", "no report for any of the 2 studies"),
        ("--metrics blue", "'blue' is not one of"),
        ("--order refs.csv --id-column id", "Keep one"),
    ],
)
def test_a_mistake_is_refused_and_no_file_changes(line, cause):
    write("kept/scores.json", TEST)
    Path("link.csv").symlink_to("refs.csv")

    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before, result = files(), invoke(f"perfect.json --references refs.csv {line}")
    assert (result.exit_code, result.stdout, files()) == (1, "", before)
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ("a/x.csv a/y.json.gz", "x y"),
        ("a/res.csv b/res.csv c.csv", "a/res b/res c"),
        ("x.csv x.json", "x.csv x.json"),
        ("a/out/res.csv b/out/res.csv", "a/out/res b/out/res"),
    ],
)
def test_files_with_one_stem_are_told_apart(files, names):
    assert system_names([*map(Path, files.split())]) == names.split()


def test_a_plug_ins_metric_is_scored():
    write(
        "mine.py",
        "from cxrgen.metrics.metric import MeanMetric, Score\n"
        "PARTS = {'metric': {'words': {'class': 'Words'}}}\n"
        "class Words(MeanMetric):\n"
        "    scores = [Score('words', 'words')]\n"
        "    def statistics(self, references, reports):\n"
        "        return {'words': [len(text.split()) for text in reports.texts]}\n",
    )
    assert score("perfect.json --references refs.csv --plugin mine.py")["words"] == 4


def test_python_function_takes_files_or_texts():
    scores = cxrgen.score("perfect.json", references="refs.csv", tokens="r2gen")
    assert scores == score("perfect.json --references refs.csv --tokens r2gen")
    assert cxrgen.score(["Edema.", "x"], references=["Edema.", "Fracture."])["rouge_l"] == 0.5
    assert cxrgen.score({5: TEST["CXR5"]}, references=STUDIES, split="named")["rouge_l"] == 1


STOCK = "Cor and pulmo without particularities, sinuses are free."


def house_style(splits):
    rows = range(len(splits))
    reports = [STOCK if row % 2 else f"Shadow {row} in field {row + 1}." for row in rows]
    return pd.DataFrame({"study_id": [f"S{n}" for n in rows], "report": reports, "split": splits})


@pytest.mark.parametrize("splits", [["train"] * 8 + ["val"] * 8 + ["test"] * 40, ["test"] * 56])
def test_floor_is_the_workflows_with_a_training_split_and_without(splits):
    studies = house_style(splits)
    write("refs.csv", studies)
    table = studies.assign(findings=studies["report"], patient_id=studies["study_id"])
    train, val, test = (table[table["split"] == name] for name in ("train", "val", "test"))
    settings = FloorSettings(floor="constant", image_size=32, cross_validated=train.empty)
    floor = Floors().fit(settings, PackedStudies(train, []), PackedStudies(val, []), Inputs())
    written = [prediction.report for prediction in floor.generate(Studies(test, None, None))]
    write("workflow.json", dict(zip(test["study_id"], written, strict=True)))
    scores = score("workflow.json --references refs.csv")
    assert scores["floor"]["report"] == STOCK
    assert scores["floor"]["cider"] == scores["cider"] > 4


def test_floor_is_not_chosen_on_the_test_split_where_there_is_a_training_split():
    studies = house_style(["train"] * 3 + ["test"] * 40)
    studies.loc[:2, "report"] = ["Tube high.", "Tube high.", "Rib bent."]
    write("refs.csv", studies), write("mine.json", dict.fromkeys(studies["study_id"][3:], "Fine."))
    assert score("mine.json --references refs.csv")["floor"]["report"] == "Tube high."
    assert score("mine.json --references refs.csv --split all")["floor"]["report"] == STOCK


def test_order_of_the_references_changes_no_interval_shuffled_score_or_test():
    studies = house_style(["test"] * 30)
    reports = [*studies["report"][:20], *["Shadow in a field."] * 10]
    write("mine.json", dict(zip(studies["study_id"], reports, strict=True)))
    write("refs.csv", studies)
    expected = score("mine.json --references refs.csv")
    write("refs.csv", studies.sample(frac=1, random_state=0))
    assert score("mine.json --references refs.csv") == expected
    assert expected["intervals"]["cider"]
