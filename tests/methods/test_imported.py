import json
from types import SimpleNamespace

import pandas as pd
import pytest
from plans import plan

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Inputs, Studies
from cxrgen.methods.table import method_of
from cxrgen.planning.paths import REPORTS

DEMO = SimpleNamespace(cohort="demo")
STUDIES = Studies(pd.DataFrame({"study_id": ["a", "b"]}), None, None)


def planned(reports, seeds=(0,)):
    cohort = {"systems": ["mine"], "floors": ["random"], "seeds": list(seeds)}
    system = {"method": "imported", "reports": reports}
    return plan(systems={"mine": system}, cohorts={"demo": cohort})


def model(folder, texts, seed):
    files = [folder / f"{place}.json" for place in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(json.dumps(dict.fromkeys("ab", text)))
    system = planned(list(map(str, files))).lineups["demo"].configured["mine"]
    _, method, settings = method_of(system.as_parameter())
    return method.fit(settings, None, None, Inputs(seed=seed))


@pytest.mark.parametrize("seeds", [[0], [0, 1, 2], [7, 8], [1, 2, 3, 4]])
@pytest.mark.parametrize("reports", ["a.json", ["a.json"], ["a.json", "b.json", "c.json"]])
def test_each_file_is_one_run_whatever_the_cohorts_seeds(reports, seeds):
    found = planned(reports, seeds)
    wanted = [0, 1, 2] if len(reports) == 3 else seeds[:1]
    assert found.runs(DEMO) == [("mine", s) for s in wanted] + [("random", s) for s in seeds]
    assert found.of_first_seed(DEMO, REPORTS, ["mine"]) == found.of_runs(DEMO, REPORTS)[:1]


def test_a_run_has_the_reports_of_its_own_file(tmp_path):
    texts = ["Edema.", "Fracture.", "Pneumonia."]
    assert [next(model(tmp_path, texts, n).generate(STUDIES)).report for n in range(3)] == texts
    assert next(model(tmp_path, texts[:1], 7).generate(STUDIES)).report == "Edema."
    with pytest.raises(CxrgenError, match="lists 3 files, so there is no seed 3"):
        model(tmp_path, texts, 3)


def test_a_file_that_copies_another_is_named(tmp_path):
    texts = ["Edema.", "Fracture.", "Edema."]
    assert model(tmp_path, texts, 1).check(STUDIES) == []
    assert model(tmp_path, texts, 2).check(STUDIES) == [
        "Files 1 and 3 of its list hold the same reports, so they are one run."
    ]


@pytest.mark.parametrize(
    ("reports", "message"), [([], "at least 1 item"), (["a.csv", "x/../a.csv"], "given twice")]
)
def test_no_file_or_one_file_twice_is_refused(reports, message):
    with pytest.raises(CxrgenError, match=f"systems.mine.reports: .*{message}"):
        planned(reports)
