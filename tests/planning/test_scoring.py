import shutil

import pytest
from plans import plan

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.planning.scoring import check_metrics, plugged_metrics


@pytest.fixture
def plugin(tmp_path):
    return shutil.copy(bundle.ROOT / "examples/length_metric.py", tmp_path / "mine.py")


def config(plugin, *metrics):
    cohorts = {"demo": {"scoring": {"metrics": [*metrics]}}, "other": {"source": "iu"}}
    return plan(plugins=[plugin], cohorts=cohorts).config


def edited(plugin, old, new):
    """Under another name, since a run reads each file once."""
    copy = plugin.with_name(f"edited{len(list(plugin.parent.iterdir()))}.py")
    copy.write_text(plugin.read_text().replace(old, new))
    return copy


def test_only_a_cohort_that_names_a_plug_ins_metric_depends_on_its_code(plugin):
    def code(file, cohort="demo"):
        loaded = config(file, "length", "f1_macro_5")
        check_metrics(loaded)
        return [part["code"] for part in plugged_metrics(loaded, loaded.cohorts[cohort]).values()]

    assert code(plugin, "other") == []
    assert code(plugin) == code(edited(plugin, "By how many", "How many"))
    assert code(plugin) != code(edited(plugin, "maximum(0", "maximum(1"))


def test_a_plug_ins_metric_can_be_named_by_its_score(plugin):
    loaded = config(plugin, "length_gap")
    assert list(plugged_metrics(loaded, loaded.cohorts["demo"])) == ["length"]


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("lenght", r"cohorts.demo: scoring.metrics: 'lenght' is not one of bleu, .*length\."),
        ({"length": {"allowed": "few"}}, "length.allowed: Input should be a valid integer"),
        ({"length": {"alowed": 1}}, "length.alowed: Extra inputs"),
        ({"cider": {"sigma": 1}}, "cider.sigma: Extra inputs"),
    ],
)
def test_a_wrong_name_or_setting_fails_at_planning(plugin, metric, message):
    with pytest.raises(CxrgenError, match=message):
        check_metrics(config(plugin, metric))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy", "import absent_library", "failed as it was run.*absent_library"),
        ("(MeanMetric)", "", "must subclass Metric"),
        ("def statistics", "def stats", "must subclass Metric"),
        ('"language"),)', '"language"))', "must subclass Metric"),
        ('"length gap"', '"CIDEr"', "'CIDEr', which is taken"),
        ('{"length":', '{"cider":', "both have the metric 'cider'"),
        ('better="lower"', 'better="less"', "failed as it was run"),
    ],
)
def test_a_faulty_plug_in_fails_at_planning(plugin, old, new, message):
    with pytest.raises(CxrgenError, match=message):
        check_metrics(config(edited(plugin, old, new), "length"))
