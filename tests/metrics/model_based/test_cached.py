import subprocess
import sys

import numpy as np
import pytest
from plans import plan

from cxrgen.errors import CxrgenError
from cxrgen.metrics.metric import Score
from cxrgen.metrics.model_based.cached import CachedMetric
from cxrgen.metrics.registry import choose_metrics
from cxrgen.planning.preflight import check_run
from cxrgen.planning.supply import Supply


class Lengths(CachedMetric):
    scores = (Score("wanted", "wanted"), Score("written", "written"))
    batch_size = 2

    def __init__(self, model="small"):
        self.model, self.seen = model, []

    def identity(self):
        return self.model

    def compute(self, pairs, references):
        if ("stop", "stop") in pairs:
            raise MemoryError("no room")
        print("Using device: cpu")
        self.seen += [report for _, report in pairs]
        return np.array(
            [[len(text) for text in pair] for pair in pairs if pair[1] != "lost"], float
        )


def test_only_new_pairs_reach_the_model_and_each_study_gets_its_own_values(values, cache, capsys):
    values(Lengths(), ["a", "bb", "a"], ["secret", "y", "secret"])
    found = values(later := Lengths(), ["bb", "a", "ccc", "a", "a"], ["y", "y", "zz", " ", "<b>y"])
    assert later.seen == ["y", "zz"]
    assert (list(found["wanted"]), list(found["written"])) == ([2, 1, 3, 0, 1], [1, 1, 2, 0, 1])
    values(other := Lengths("large"), ["bb"], ["y"])
    assert other.seen == ["y"]
    assert capsys.readouterr().out == ""


def test_values_that_depend_on_every_reference_are_kept_for_that_set_alone(values, monkeypatch):
    monkeypatch.setattr(Lengths, "reads_all_references", True)
    values(Lengths(), ["a", "b"], ["x", "y"])
    values(same := Lengths(), ["b", "a"], ["y", "x"])
    values(other := Lengths(), ["a", "c"], ["x", "y"])
    assert (same.seen, other.seen) == ([], ["x", "y"])


def test_a_failed_run_keeps_its_finished_batches_and_a_damaged_one_is_redone(values, cache):
    with pytest.raises(CxrgenError, match=r"wanted could not be.*no room"):
        values(Lengths(), ["a", "b", "stop"], ["x", "y", "stop"])
    values(resumed := Lengths(), ["a", "b"], ["x", "y"])
    (file,) = cache.rglob("*.npz")
    file.write_bytes(file.read_bytes()[:100])
    values(redone := Lengths(), ["a", "b"], ["x", "y"])
    assert (resumed.seen, redone.seen) == ([], ["x", "y"])


def test_a_cache_that_cannot_be_written_costs_only_a_warning(values, cache, caplog):
    cache.write_text("a file")
    assert list(values(Lengths(), ["a"], ["xy"])["written"]) == [2]
    assert "cannot be cached" in caplog.text


def test_a_model_that_skips_a_report_is_an_error(values):
    with pytest.raises(CxrgenError, match="1 values for 2 reports"):
        values(Lengths(), ["a", "b"], ["lost", "y"])


def test_a_missing_extra_is_named_before_any_work(monkeypatch):
    monkeypatch.setattr("cxrgen.runtime.extras.find_spec", lambda name: None)
    for name, extra in {"bertscore": "transformers", "radgraph_partial": "radeval"}.items():
        with pytest.raises(CxrgenError, match=rf"pip install '\.\[{extra}\]'"):
            choose_metrics({name: {}}, {})
    planned = plan(cohort_defaults={"scoring": {"labeler": {"method": "chexbert"}}})
    with pytest.raises(CxrgenError, match="chexbert needs transformers"):
        check_run(Supply(planned), [])


def test_a_default_score_and_the_choice_of_a_model_load_no_torch():
    code = """
import sys, cxrgen
from cxrgen.metrics.registry import choose_metrics
cxrgen.score(["No edema."], references=["Edema."])
choose_metrics({"bertscore": {}}, {})
print({"torch", "transformers", "radeval"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
