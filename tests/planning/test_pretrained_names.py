"""What planning does with transformers, language models, decoding and backbones' names."""

from types import SimpleNamespace

import huggingface_hub
import pytest
import timm
from huggingface_hub.errors import HfHubHTTPError
from plans import supply

from cxrgen.errors import CxrgenError
from cxrgen.models.backbones import create_network
from cxrgen.models.settings import BackboneSettings
from cxrgen.planning import pretrained
from cxrgen.planning.preflight import check_run, fetch_target


def job(system, cohort="demo"):
    return SimpleNamespace(cohort=cohort, system=system, seed="0", fold="", evaluation="")


def with_backbone(name):
    backbone = {"name": name, "pretrained": True, "frozen": True}
    return supply(cohorts={"demo": {"generator": {"backbone": backbone}}})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """It raises whatever is put in the list."""
    faults = []

    def ask(*_, **__):
        for fault in faults:
            raise fault

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", ask)
    return faults


def status(code):
    return HfHubHTTPError("", response=SimpleNamespace(status_code=code, headers={}, request=None))


def test_system_waits_only_for_the_text_files_that_it_reads():
    supplied, text = supply(), {"vocabulary", "embeddings", "language_model"}
    waits = [text & supplied.to_fit(job(name)).keys() for name in ("no-arl", "r2gen", "gpt2")]
    assert waits == [{"vocabulary", "embeddings"}, {"vocabulary"}, {"language_model"}]


def test_fetch_includes_the_language_model():
    supplied = supply(cohorts={"demo": {"systems": ["gpt2"]}})
    assert fetch_target(supplied.plan) == [supplied.to_fit(job("gpt2"))["language_model"]]


def test_decoding_passes_from_cohort_to_system_to_what_is_trained_from_it_and_trains_nothing():
    systems = {
        "r2gen": {"decoding": {"beam": 3}},
        "further": {"base": "r2gen", "reward": "adversarial"},
        "wider": {"base": "r2gen", "reward": "cider-clinical", "decoding": {"beam": 5}},
    }
    greedy = supply(systems={"further": systems["further"]})
    supplied = supply(systems=systems, cohorts={"demo": {"decoding": {"beam": 2}}})
    beams = [supplied.decoding(job(name))["beam"] for name in ("full-arl", *systems)]
    assert beams == [2, 3, 3, 5]
    assert supplied.decoding(job("grounded")) is greedy.decoding(job("r2gen")) is None
    for name in ("no-arl", "r2gen", "further"):
        before, after = (
            planned.plan.system(job(name)).as_parameter() for planned in (greedy, supplied)
        )
        assert before == after


def test_every_name_of_timms_passes():
    for name in (*timm.list_models(), *timm.list_pretrained(), "mobilenetv3_large_100_miil"):
        pretrained._check_timm(name)


def test_where_timm_cannot_be_asked_the_fetching_job_refuses_a_wrong_name(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(pretrained, "_PRINT_TIMM_IDS", "raise SystemExit(1)")
    monkeypatch.setattr(pretrained, "_timm_ids", pretrained._timm_ids.__wrapped__)
    check_run(with_backbone("resnet19"), [])
    with pytest.raises(CxrgenError, match=r"Did you mean .*resnet18"):
        create_network(BackboneSettings(name="resnet19"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("resnet19", "Did you mean .*resnet18"),
        ("timm/resnet18.a9_in1k", r"Did you mean .*resnet18\.a1_in1k"),
        ("some/missing/folder", "no folder with a config.json"),
        ("microsoft/rad-dinoo", "status 404"),
        ("MapleF/eva_x:tiny", "status 404"),
    ],
)
def test_wrong_name_fails_at_planning(hub, name, message):
    hub.append(status(404))
    with pytest.raises(CxrgenError, match=message):
        check_run(with_backbone(name), [])


@pytest.mark.parametrize("fault", [OSError("no route"), status(503)])
def test_hub_out_of_reach_does_not_stop_planning(hub, fault):
    hub.append(fault)
    check_run(with_backbone("microsoft/rad-dinoo"), [])


def test_language_model_is_checked_only_if_the_run_has_it(hub):
    hub.append(status(401))
    wrong = {"generator": {"language_model": {"name": "nobody/gpt2"}}}
    check_run(supply(cohorts={"demo": wrong}), [])
    with pytest.raises(CxrgenError, match="language model 'nobody/gpt2'"):
        check_run(supply(cohorts={"demo": wrong | {"systems": ["gpt2"]}}), [])


def test_backbone_that_has_seen_the_collection_gets_a_warning():
    grounded = {"frontal_backbones": [{"name": "microsoft/rad-dino", "frozen": True}]}
    mlc = {"backbone": {"name": "densenet121", "weights": "densenet121-res224-all.pth"}}
    cohorts = {name: {"source": name, "grounded": grounded, "mlc": mlc} for name in ("iu", "mimic")}
    supplied = supply(cohorts=cohorts)
    assert (
        supplied.cautions(job("grounded", "iu")) == supplied.cautions(job("r2gen", "mimic")) == []
    )
    assert "rad-dino was pretrained on MIMIC-CXR" in supplied.cautions(job("grounded", "mimic"))[0]
    assert "pretrained on IU X-Ray" in supplied.cautions(job("full-arl", "iu"))[0]


def test_cpu_precision_is_in_no_param_and_no_file_name():
    cohort = {"source": "iu", "extends": "cpu"}
    auto, exact = (
        supply(cohorts={"iu": cohort | extra}) for extra in ({}, {"cpu_precision": "fp32"})
    )
    for name in ("no-arl", "grounded", "nearest"):
        task = job(name, "iu")
        assert auto.plan.system(task).as_parameter() == exact.plan.system(task).as_parameter()
        assert auto.to_fit(task) == exact.to_fit(task)
