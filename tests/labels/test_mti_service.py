import json
import logging
import time
import traceback

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labels.mock_mti import KEY, MockMti

from cxrgen.errors import CxrgenError
from cxrgen.labels.mesh.methods import tag_studies
from cxrgen.labels.mesh.mti_tagging import as_mti_line
from cxrgen.labels.settings import MeshSettings


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("UTS_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with MockMti() as server:
        yield server


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    return pauses


@pytest.fixture
def tag(server, tmp_path):
    def tag(findings, reader="iu", columns=None, **settings):
        ids = [f"CXR{number}" for number in range(len(findings))]
        others = dict.fromkeys(["impression", "indication", "comparison"], "")
        studies = pd.DataFrame({"study_id": ids, "findings": findings, **others, **(columns or {})})
        settings = MeshSettings(**server.settings, **settings)
        return list(tag_studies(studies, settings, reader, tmp_path)["mesh"])

    return tag


def test_each_different_report_is_sent_once_with_a_new_ticket_per_batch(server, tag):
    findings = ["Wet lungs|\nœdème, edema", "", "Fine.", "No edema.", "Fine."]
    assert tag(findings, mti_batch_size=2) == [["Edema", "Lung"], [], [], ["Edema"], []]
    assert server.batches == [["Wet lungs deme, edema.", "Fine."], ["No edema."]]
    assert server.steps == ["login", *["ticket", "gate", "batch"] * 2]
    assert server.forms[0] == {
        "Email_Address": "someone@example.org",
        "Batch_Command": "MTI -opt1L_DCMS -E",
        "COMMAND_ARGS": "-opt1L_DCMS -E",
        **dict.fromkeys(["SKR_API", "SingLinePMID", "SilentEmail"], "true"),
        "RUN_PROG": "GENERIC_V",
    }


FAULTS = [
    ("login", (503, KEY), "login answered with status 503"),
    ("login", (200, f"<html>{KEY}</html>"), "gave no ticket"),
    ("login", "drop", "connection to the login failed"),
    ("ticket", (404, "TGT-1 has expired"), "no service ticket"),
    ("ticket", "drop", "connection to the login failed"),
    ("batch", (500, KEY), "service answered with status 500"),
    ("batch", (403, KEY), "service answered with status 403"),
    ("batch", (429, "", {"Retry-After": "soon"}), "status 429"),
    ("batch", (200, f"<html>{KEY}</html>"), "not MTI output"),
    ("batch", (200, ""), "empty or cut short"),
    ("batch", (200, "90000000|Edema|C1|1|MH|||MM\n"), "empty or cut short"),
    ("batch", (200, "00000000|Edema|C1|1|MH|||MM\n"), "ids that were not sent"),
    ("batch", (200, "9", {"Content-Length": 99}), "connection to the service failed"),
    ("batch", "drop", "connection to the service failed"),
]


@pytest.mark.parametrize(("step", "fault", "cause"), FAULTS)
def test_passing_fault_is_retried(server, tag, caplog, step, fault, cause):
    server.faults[step] = [fault]
    assert tag(["Edema."]) == [["Edema"]]
    assert cause in caplog.text


@pytest.mark.parametrize(("step", "fault", "cause"), FAULTS)
def test_lasting_fault_is_named_without_key_or_ticket(server, tag, caplog, step, fault, cause):
    caplog.set_level(logging.DEBUG, "cxrgen")
    server.faults[step] = [fault] * 2
    with pytest.raises(CxrgenError, match=f"attempt 2, the last: .*{cause}") as raised:
        tag(["Edema."], mti_retries=1)
    shown = caplog.text + "".join(traceback.format_exception(raised.value))
    assert not [secret for secret in (KEY, "TGT-", "ST-") if secret in shown]


def test_silent_service_times_out(server, tag):
    server.faults["login"] = ["hang"]
    with pytest.raises(CxrgenError, match=r"did not answer within 0\.1 s"):
        tag(["Edema."], mti_timeout=0.1, mti_retries=0)


def test_pauses_grow_unless_the_service_names_one(server, tag, pauses):
    server.faults["batch"] = [*[(503, "")] * 3, (429, "", {"Retry-After": 7})]
    assert tag(["Edema."]) == [["Edema"]]
    assert pauses == [0, 10, 20, 7]


def test_wrong_key_stops_at_once_and_is_not_shown(server, tag, monkeypatch):
    monkeypatch.setenv("UTS_API_KEY", "mistyped-key")
    with pytest.raises(CxrgenError, match=r"refused the login .*UTS_API_KEY") as raised:
        tag(["Edema."])
    assert "mistyped-key" not in str(raised.value)
    assert server.steps == ["login"]


def test_redirect_to_another_server_is_not_followed(server, tag, monkeypatch):
    with MockMti() as other:
        redirect = (302, "", {"Location": f"{other.root}/batch"})
        monkeypatch.setattr(server.RequestHandlerClass, "_gate", lambda h, _: h._send(*redirect))
        with pytest.raises(CxrgenError, match="another host"):
            tag(["Edema."], mti_retries=0)
        assert other.steps == []


def test_interrupted_run_goes_on_and_a_finished_one_needs_no_key(
    server, tag, monkeypatch, tmp_path
):
    findings, expected = ["Quite fine.", "Edema.", "Lungs."], [[], ["Edema"], ["Lung"]]
    server.faults["batch"] = [None, None, "drop"]
    with pytest.raises(CxrgenError, match="Run again"):
        tag(findings, mti_batch_size=1, mti_retries=0)
    assert tag(findings) == expected
    assert server.batches == [[text] for text in findings]

    monkeypatch.delenv("UTS_API_KEY")
    assert tag(findings) == expected
    stored = "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert "Lung" in stored
    assert KEY not in stored
    assert "Quite" not in stored
    with pytest.raises(CxrgenError, match="environment variable UTS_API_KEY"):
        tag(findings, mti_options="-default_MTI")


def test_cache_without_a_version_is_used_and_a_later_one_is_refused(server, tag, tmp_path):
    tag(["Edema."])
    (file,) = tmp_path.rglob("*.json")
    entries = json.loads(file.read_text())
    del entries["format_version"]
    file.write_text(json.dumps(entries))
    assert (tag(["Edema."]), len(server.batches)) == ([["Edema"]], 1)
    file.write_text(json.dumps(entries | {"format_version": 99}))
    with pytest.raises(CxrgenError, match="Upgrade cxrgen"):
        tag(["Edema."])


def test_failure_is_followed_by_a_new_login(server, tag):
    server.faults["ticket"] = [None, (404, "TGT-1 has expired")]
    assert tag(["Edema.", "Lungs.", "Fine."], mti_batch_size=1) == [["Edema"], ["Lung"], []]
    assert server.steps.count("login") == 2


def test_damaged_cache_is_named(tag, tmp_path):
    tag(["Edema."])
    next(tmp_path.rglob("*.json")).write_text("{")
    with pytest.raises(CxrgenError, match=r"\.json is damaged"):
        tag(["Edema."])


def test_failed_item_is_not_taken_for_one_without_terms(server, tag):
    findings = ["Edema.", "Fine.", "Edema by poison."]
    with pytest.raises(CxrgenError, match=r"failed twice on the report of CXR2.* to 1 or more"):
        tag(findings)
    assert tag(findings, mti_max_failures=1) == [["Edema"], [], []]
    assert server.batches[1:] == [["Fine."], *[["Edema by poison."]] * 3]


@pytest.mark.parametrize(
    ("reader", "columns"),
    [
        ("mimic", {}),
        ("manifest", {}),
        ("iu", {"findings": ["Edema.", "As on ___."]}),
        ("iu", {"indication": ["", "___ with a cough"]}),
        ("iu", {"impression": ["", "  FINAL REPORT\n Fine."]}),
        ("iu", {"study_id": ["CXR1", "50000001"]}),
    ],
)
def test_nothing_is_sent_of_a_source_that_may_be_mimic(server, tag, reader, columns):
    with pytest.raises(CxrgenError, match="PhysioNet's terms forbid"):
        tag(["Edema.", "Fine."], reader, columns, mti_batch_size=1)
    assert server.steps == []


@given(st.text())
def test_any_text_becomes_one_ascii_item(text):
    line = as_mti_line(text)
    assert line.isascii()
    assert line.isprintable()
    assert "|" not in line
