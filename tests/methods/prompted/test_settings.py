"""Planning alone. No test here opens a connection or looks up a name."""

import socket

import pytest
from plans import supply, systems

from cxrgen.errors import CxrgenError
from cxrgen.planning.preflight import check_run

VLM = {"method": "vlm", "model": "some/model"}
SERVED = {"method": "served", "model": "m", "url": "http://127.0.0.1:8000/v1"}
KEY = "made-up-key-0123"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    def fail(*_):
        pytest.fail("Planning used the network")

    monkeypatch.setattr(socket.socket, "connect", fail)
    monkeypatch.setattr(socket, "getaddrinfo", fail)


def served(**settings):
    return systems(systems={"own": SERVED | settings})["own"].settings


def all_test(**entries):
    cohort = {"systems": list(entries), "split": {"train": 0, "val": 0, "test": 1}}
    return supply(systems=entries, cohorts={"demo": cohort})


@pytest.mark.parametrize(
    "host", ["models.invalid", "192.0.2.1", "[2001:db8::1]", "127.0.0.1.invalid", "localhost.test"]
)
def test_a_host_that_is_not_loopback_must_be_allowed(host):
    url = f"https://{host}:8000/v1"
    with pytest.raises(CxrgenError, match=r"systems\.own: films would be sent to .*allow_remote"):
        served(url=url)
    assert served(url=url, allow_remote=True).endpoint == f"{url}/chat/completions"


@pytest.mark.parametrize("host", ["127.0.0.1", "127.0.0.2", "[::1]", "LocalHost"])
@pytest.mark.parametrize("path", ["/v1/", "/v1/chat/completions"])
def test_loopback_needs_no_permission(host, path):
    assert served(url=f"http://{host}:80{path}").endpoint == f"http://{host}:80/v1/chat/completions"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": f"http://me:{KEY}@127.0.0.1/v1"}, "belongs in the environment"),
        ({"url": f"http://127.0.0.1/v1?key={KEY}"}, "belongs in the environment"),
        ({"url": "127.0.0.1:8000/v1"}, "an address such as"),
        ({"url": "http://127.0.0.1:port/v1"}, "an address such as"),
        ({"key_variable": KEY}, "not the key"),
        ({"api_key": KEY}, "no such setting"),
        ({"request": {"stream": True}}, "cannot set 'stream'"),
        ({"prompt": " "}, r"own\.prompt"),
    ],
)
def test_a_wrong_setting_is_named_without_quoting_a_key(settings, message):
    with pytest.raises(CxrgenError, match=message) as error:
        served(**settings)
    assert KEY not in str(error.value)


def test_both_run_on_a_cohort_that_is_all_test_at_their_own_image_size():
    lineup = all_test(local=VLM, asked=SERVED).plan.lineups["demo"]
    assert lineup.trained == ["local", "asked"]
    assert lineup.configured["local"].settings.image_size == 512 != lineup.cohort.image_size


def test_a_missing_extra_is_named_before_any_job_and_served_needs_none(monkeypatch):
    monkeypatch.setattr("cxrgen.runtime.extras.find_spec", lambda name: None)
    check_run(all_test(asked=SERVED), [])
    with pytest.raises(CxrgenError, match=r"The system local needs transformers"):
        check_run(all_test(local=VLM), [])


def test_a_missing_folder_is_named_before_any_job(tmp_path):
    with pytest.raises(CxrgenError, match=r"systems\.local\.model: .*gone does not exist"):
        check_run(all_test(local=VLM | {"model": str(tmp_path / "gone")}), [])


@pytest.mark.parametrize("entry", [VLM, SERVED])
def test_a_system_follows_its_cohorts_task_and_says_whether_it_reads_the_indication(entry):
    entries = {"own": entry, "blind": entry | {"context": []}, "fixed": entry | {"prompt": "Go."}}
    task = {"target": "impression", "context": ["indication"]}
    configured = systems(systems=entries, cohorts={"demo": task})
    assert [configured[name].needs.context for name in entries] == [True, False, False]
    assert "impression" in configured["own"].settings.template
