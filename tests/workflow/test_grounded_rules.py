import json
import shutil

import pandas as pd
import pytest
from documents import pdf_text
from typer.testing import CliRunner

from cxrgen.cli.main import app
from cxrgen.images.study_films import read_study
from cxrgen.labels.observations import OBSERVATIONS
from cxrgen.methods.grounded.writing.wording import STATEMENTS
from cxrgen.methods.predictor import Predictor

pytestmark = pytest.mark.xdist_group("workflow")

MODEL = "models/grounded/seed0"


@pytest.fixture
def study(tiny):
    """The films of a test study that has a finding, and its report."""
    reports = tiny.through("generate_reports").reports("grounded")
    name = reports.index[["generated" in origins for origins in reports["origins"]]][0]
    films = tiny.split("test").set_index("study_id").loc[name, ["frontal", "lateral"]]
    return [tiny.folder / film for film in films], reports["generated"][name]


def predict(*arguments):
    return CliRunner().invoke(app, ["predict", *map(str, arguments)], catch_exceptions=False)


def test_fit_model_grounded_counts_only_training_reports_and_draws_its_curve_on_validation(tiny):
    tiny.through("fit_model")
    curve = tiny.cohort_table(f"{MODEL}/curve")
    card = (tiny.cohort / MODEL / "README.md").read_text()
    assert f"fitted on {len(tiny.split('train'))} studies" in card
    assert set(curve["true"]) == {tiny.split("val")[list(STATEMENTS)].sum().sum()}
    inputs = json.loads((tiny.cohort / MODEL / "provenance.json").read_text())["inputs"]
    assert set(inputs) == {"samples", "films", "backbones", "backbones.1"}


def test_generate_reports_writes_what_a_copied_folder_predicts_from_the_films(tiny, tmp_path):
    reports = tiny.through("generate_reports").reports("grounded")["generated"]
    predictor = Predictor(shutil.copytree(tiny.cohort / MODEL, tmp_path / "copy"))
    predicted = {
        row.study_id: predictor.predict(
            read_study(frontal=tiny.folder / row.frontal, lateral=tiny.folder / row.lateral)
        ).report
        for row in tiny.split("test").itertuples()
    }
    assert predicted == reports.to_dict()
    assert reports.nunique() > 1


def test_plot_strictness_marks_the_setting_in_use(tiny):
    text = pdf_text(tiny.through("plot_strictness").cohort / "figures/strictness.pdf")
    assert "in use: 1.1" in text
    assert f"split: val; studies: {len(tiny.split('val'))}" in text


def test_predict_gives_each_stated_finding_with_its_probability(tiny, study):
    films, report = study
    result = json.loads(predict(tiny.cohort / MODEL, *films, "--json").stdout)
    assert (result["report"], tuple(result["observations"])) == (report, OBSERVATIONS)
    stated = [name for name, sentence in STATEMENTS.items() if sentence in report]
    assert result["findings"] == {name: result["observations"][name] for name in stated}
    lines = predict(tiny.cohort / MODEL, *films).stdout.splitlines()
    expected = {f"{chance:.2f}  {name} (stated)" for name, chance in result["findings"].items()}
    assert {line for line in lines if "(stated)" in line} == expected
    assert "fracture" in result["not_assessed"]
    assert f"{result['observations']['Fracture']:.2f}  Fracture (not assessed)" in lines


def test_predict_at_a_high_strictness_states_nothing(tiny, study):
    arguments = (tiny.cohort / MODEL, *study[0], "--json", "--strictness", 1000)
    result = json.loads(predict(*arguments).stdout)
    assert result["findings"] == {}
    assert [sentence for sentence in STATEMENTS.values() if sentence in result["report"]] == []


def test_predict_lists_the_stated_findings_of_a_manifests_studies(tiny, study, tmp_path):
    films, report = study
    pd.DataFrame({"study": 1, "image": films}).to_csv(tmp_path / "in.csv", index=False)
    predict(tiny.cohort / MODEL, tmp_path / "in.csv", "--output", tmp_path / "out.csv")
    stated = [name for name, sentence in STATEMENTS.items() if sentence in report]
    assert list(pd.read_csv(tmp_path / "out.csv")["findings"]) == [";".join(stated)]


@pytest.mark.parametrize(
    ("system", "strictness", "message"),
    [("constant", 1, "Only `grounded`"), *(("grounded", n, "from 0") for n in ("-1", "nan"))],
)
def test_predict_refuses_a_strictness_that_means_nothing(tiny, study, system, strictness, message):
    result = predict(tiny.cohort / f"models/{system}/seed0", *study[0], "--strictness", strictness)
    assert (result.exit_code, message in result.stderr) == (1, True)
