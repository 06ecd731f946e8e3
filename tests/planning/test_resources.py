import re
from contextvars import copy_context
from types import SimpleNamespace

import pytest
from plans import plan

from cxrgen import bundle
from cxrgen.errors import CxrgenError
from cxrgen.planning.resources import MAY_RUN_A_MODEL, REQUESTS, JobResources
from cxrgen.runtime.device import built_in_precision, claim_device, cpu_precision
from cxrgen.runtime.processes import job_processes

RULES = dict(
    rule
    for file in bundle.ROOT.glob("workflow/rules/*.smk")
    for rule in re.findall(r"^rule (\w+):\n((?: .*\n|\n)*)", file.read_text(), re.MULTILINE)
)


def asked(rule, system="no-arl", attempt=1, here=False, **overlay):
    job = SimpleNamespace(cohort="demo", system=system)
    resources = JobResources(plan(**overlay), lambda: here).of(rule)
    values = {
        name: value(job, attempt) if name in ("mem_mb", "runtime") else value(job)
        for name, value in resources.items()
        if callable(value)
    }
    return {name: value for name, value in (resources | values).items() if value is not None}


def test_every_rule_says_what_it_needs_or_stays_on_the_login_node():
    asking = {name for name, text in RULES.items() if f'needs.of("{name}")' in text}
    local = {name for name, text in RULES.items() if "localrule: True" in text}
    assert asking == set(REQUESTS)
    assert local == set(RULES) - asking
    assert local >= {"download_archive", "fetch_backbone"}


def test_rules_ask_for_a_gpu_if_and_only_if_their_script_claims_one():
    scripts = list(bundle.ROOT.glob("workflow/scripts/*.py"))
    claiming = {script.stem for script in scripts if "claim_device(" in script.read_text()}
    assert claiming == {name for name, need in REQUESTS.items() if need.gpu}
    confined = {script.stem for script in scripts if "confine_to_device(" in script.read_text()}
    assert confined == set(MAY_RUN_A_MODEL)


@pytest.mark.parametrize(
    ("rule", "scoring", "gigabytes"),
    [
        ("score_reports", {"metrics": ["bertscore"]}, 12),
        ("score_reports", {"metrics": ["radgraph_partial", "radgraph", "radcliq"]}, 20),
        ("score_reports", {"metrics": [{"green": {"trust_code": True}}]}, 48),
        ("label_reports", {"labeler": {"method": "chexbert"}}, 8),
    ],
)
def test_scoring_with_a_model_asks_for_a_gpu_and_its_memory(rule, scoring, gigabytes):
    overlay = {"cohort_defaults": {"scoring": scoring}, "slurm": {"gpu_partition": "cards"}}
    request = asked(rule, **overlay)
    assert (request["gpu"], request["slurm_partition"]) == (1, "cards")
    assert request["mem_mb"] == 1000 * gigabytes
    on_cpu = asked(rule, device="cpu", **overlay)
    assert (set(on_cpu), on_cpu["mem_mb"]) == ({"mem_mb", "runtime"}, 1000 * gigabytes)
    assert "gpu" not in asked(rule)


def test_source_that_chexbert_labels_asks_for_a_gpu():
    sources = {"phantom": {"observations": {"method": "chexbert"}}}
    assert asked("label_observations", sources=sources)["gpu"] == 1
    assert "gpu" not in asked("label_observations")


@pytest.mark.parametrize(
    ("here", "listed", "device"), [(False, [], "cuda"), (True, ["0"], "cuda"), (True, [], "auto")]
)
def test_only_a_job_on_a_machine_without_gpus_may_take_the_cpu(monkeypatch, here, listed, device):
    monkeypatch.setattr("cxrgen.runtime.device._installed_gpus", lambda: listed)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert claim_device("auto", asked("fit_model", here=here)) == device


def test_no_gpu_is_asked_for_a_floor_or_for_a_run_on_the_cpu():
    assert asked("generate_reports")["gpu"] == 1
    assert "gpu" not in asked("generate_reports", system="nearest")
    assert "gpu" not in asked("generate_reports", device="cpu")


def test_two_retries_double_memory_and_time_up_to_the_partitions_limit():
    tries = [asked("train_mlc", attempt=n, slurm={"max_minutes": 600}) for n in (1, 2, 3, 4)]
    assert [request["mem_mb"] for request in tries] == [16000, 32000, 64000, 64000]
    assert [request["runtime"] for request in tries] == [240, 480, 600, 600]


def test_only_jobs_with_a_gpu_go_to_the_gpu_partition():
    slurm = {"partition": "short", "gpu_partition": "cards", "account": 1234}
    jobs = [("fit_model", "full-arl"), ("generate_reports", "constant"), ("fit_model", "constant")]
    answers = [asked(*job, slurm=slurm) for job in jobs]
    assert [request["slurm_partition"] for request in answers] == ["cards", "short", "short"]
    assert {request["slurm_account"] for request in answers} == {"1234"}


def test_gres_takes_the_place_of_gpus_and_the_job_still_trains_on_its_device():
    slurm = {"gres": "gpu:a100:1", "gpu_partition": "cards"}
    network, floor = (asked("fit_model", name, slurm=slurm) for name in ("no-arl", "constant"))
    assert (network["gres"], network["slurm_partition"]) == ("gpu:a100:1", "cards")
    assert "gpu" not in network
    assert set(floor) == {"mem_mb", "runtime"}
    assert [claim_device("cuda", request) for request in (network, floor)] == ["cuda", "cpu"]


def test_gres_must_name_a_gpu():
    with pytest.raises(CxrgenError, match=r"slurm\.gres: .*a100:1"):
        plan(slurm={"gres": "a100:1"})


def test_unset_partition_and_account_are_left_to_the_cluster():
    assert set(asked("fit_model")) == {"mem_mb", "runtime", "gpu"}


@pytest.mark.parametrize("here", [True, False])
def test_this_machines_gpus_limit_only_the_jobs_that_run_on_it(here):
    assert ("gpu_slot" in asked("fit_model", here=here, device="cuda:0")) == here


@pytest.mark.parametrize(
    ("setting", "device", "has_bf16", "used"),
    [
        ("auto", "cpu", True, "bf16"),
        ("auto", "cpu", False, "fp32"),
        ("auto", "cuda", True, "fp32"),
        ("fp32", "cpu", True, "fp32"),
    ],
)
def test_job_takes_bf16_on_a_cpu_that_has_it(monkeypatch, setting, device, has_bf16, used):
    monkeypatch.setattr("cxrgen.runtime.device.cpu_has_bf16", lambda: has_bf16)
    resources = asked("fit_model", device=device, cohorts={"demo": {"cpu_precision": setting}})
    with built_in_precision("fp32"):  # So that the job's precision does not outlast the test.
        claim_device(device, resources)
        assert cpu_precision() == used


def tuned(**entry):
    return {"tuned": {"method": "tuned-vlm", "model": "lab/model", **entry}}


@pytest.mark.parametrize(("gres", "wanted"), [("gpu", "gpu:4"), ("gpu:a100:1", "gpu:a100:4")])
def test_a_job_of_several_processes_asks_for_a_gpu_for_each_on_one_node(gres, wanted):
    systems = tuned(processes=4)
    fit, generate = (asked(r, "tuned", systems=systems) for r in ("fit_model", "generate_reports"))
    assert (fit["gpu"], fit["nodes"], fit["mem_mb"], generate["gpu"]) == (4, 1, 128_000, 1)
    assert asked("fit_model", "tuned", systems=systems, slurm={"gres": gres})["gres"] == wanted
    on_cpu = asked("fit_model", "tuned", systems=systems, device="cpu")
    context = copy_context()
    assert (context.run(claim_device, "cpu", on_cpu), context[job_processes]) == ("cpu", 4)


def test_processes_and_threads_give_cores_and_retrain_nothing():
    plans = [plan(systems=tuned(**entry)) for entry in ({}, {"processes": 16}, {"threads": 2})]
    job = SimpleNamespace(cohort="demo", system="tuned")
    assert [planned.threads(job) for planned in plans] == [8, 16, 2]
    first, *others = (planned.system(job).as_parameter() for planned in plans)
    assert others == [first, first]
