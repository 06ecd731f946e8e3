"""Model folders that the release wrote predict what they did then."""

import re
import shutil

import pandas as pd
import pytest
from workflows import COHORT, cxrgen

from cxrgen.errors import CxrgenError
from cxrgen.images.study_films import read_study
from cxrgen.labels.findings.reader import read_findings
from cxrgen.methods.predictor import Predictor

WITH_CODE = ["gru", "varied"]
MODELS = [
    *("no-arl", "full-arl", "hrg", "hrgr-agent", "hrgr-retrieval", "grounded"),
    *("constant", "random", "nearest", *WITH_CODE),
]
TOLERANCE = 1e-3  # Of a probability, between CPUs.


@pytest.mark.parametrize("name", MODELS)
def test_model_copied_alone_gives_the_releases_reports_and_probabilities(
    name, released_run, released_predictions, tmp_path
):
    folder = shutil.copytree(released_run / COHORT / "models" / name / "seed0", tmp_path / "model")
    denials = "benchmark" if name == "grounded" else None
    predictor = Predictor(folder, trust_code=name in WITH_CODE, denials=denials)
    cases = released_predictions["models"][name]
    assert len(cases) >= 5
    for study, expected in cases.items():
        views = released_predictions["studies"][study]
        found = predictor.predict(read_study(**{v: released_run / at for v, at in views.items()}))
        assert found.report == expected["report"], study
        for field in ("observations", "mesh", "findings"):
            close = pytest.approx(expected[field], abs=TOLERANCE)
            assert getattr(found, field) == close, (study, field)


def test_grounded_denies_only_what_its_own_studies_show_that_it_can_see(
    released_run, released_predictions
):
    predictor = Predictor(released_run / COHORT / "models" / "grounded" / "seed0")
    denied = set()
    for study, expected in released_predictions["models"]["grounded"].items():
        views = released_predictions["studies"][study]
        found = predictor.predict(read_study(**{v: released_run / at for v, at in views.items()}))
        assert found.findings == pytest.approx(expected["findings"], abs=TOLERANCE)
        assert {"fracture", "mass", "free_air"} <= set(found.not_assessed)
        assert "effusion" not in found.not_assessed
        assert not re.search("bones|clear", found.report)
        assert read_findings(found.report).denied.isdisjoint(found.not_assessed)
        denied |= read_findings(found.report).denied
    assert "effusion" in denied


def test_pinned_reports_differ_from_study_to_study(released_predictions):
    """Otherwise a model that ignored its films would pass."""
    models = released_predictions["models"]
    alike = [
        name for name in MODELS if len({study["report"] for study in models[name].values()}) == 1
    ]
    assert alike == ["constant"]


def test_plugins_folder_is_refused_until_its_code_is_trusted(released_run):
    with pytest.raises(CxrgenError, match="trust"):
        Predictor(released_run / COHORT / "models" / "gru" / "seed0")


def test_predict_command_gives_the_releases_table(released_run, released_predictions, tmp_path):
    cases = released_predictions["models"]["grounded"]
    films = [
        {"study": study, "view": view, "image": released_run / path}
        for study in cases
        for view, path in released_predictions["studies"][study].items()
    ]
    pd.DataFrame(films).to_csv(tmp_path / "films.csv", index=False)
    model = released_run / COHORT / "models" / "grounded" / "seed0"
    options = ("--output", "reports.csv", "--denials", "benchmark")
    result = cxrgen(tmp_path, "predict", model, "films.csv", *options)
    assert result.returncode == 0, result.stdout

    table = pd.read_csv(tmp_path / "reports.csv", keep_default_na=False, index_col="study_id")
    assert list(table.index) == list(cases)
    for study, expected in cases.items():
        row, observations = table.loc[study], expected["observations"]
        assert row["report"] == expected["report"]
        assert row["findings"] == ";".join(expected["findings"])
        assert row[list(observations)].to_dict() == pytest.approx(observations, abs=TOLERANCE)
