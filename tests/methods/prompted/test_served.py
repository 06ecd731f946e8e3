"""`served` against a mock on loopback."""

import base64
import io
import json
import logging
import threading
import traceback

import numpy as np
import pytest
from PIL import Image
from prompting import MockChat, completion, film, prompt_of, prompted, reports, studies

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Studies
from cxrgen.methods.prompted import served as served_module
from cxrgen.methods.prompted.answers import Question
from cxrgen.methods.prompted.served_settings import ServedSettings

KEY = "made-up-key-0123"
ECHO = {"prompt": "{indication}", "context": ["indication"]}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(served_module, "FIRST_PAUSE", 0)
    monkeypatch.setenv("CXRGEN_API_KEY", f"{KEY}\n")
    with MockChat() as mock:
        yield mock


@pytest.fixture
def served(server, tmp_path):
    defaults = {"url": server.url, "model": "m", "concurrency": 1, "retries": 2}
    return lambda **settings: prompted("served", tmp_path, **defaults | settings)


def films_of(body):
    urls = (part["image_url"]["url"] for part in body["messages"][0]["content"][:-1])
    files = (base64.b64decode(url.removeprefix("data:image/png;base64,")) for url in urls)
    return [np.array(Image.open(io.BytesIO(file))) for file in files]


def test_a_request_has_the_films_the_prompt_and_the_key(server, served):
    model = served(prompt="Report.", views="both", max_new_tokens=7)
    assert reports(model, studies(1)) == ["Report."]
    (body,) = server.bodies
    assert np.array_equal(films_of(body), [film(0, 16), film(1, 16)])
    assert (body["model"], body["max_tokens"], body["temperature"]) == ("m", 7, 0)
    assert (server.paths, server.keys) == (["/v1/chat/completions"], [f"Bearer {KEY}"])


def test_the_frontal_film_goes_alone_by_default_and_an_only_film_goes_once(server, served):
    reports(served(), studies(1))
    single = Studies(studies(1).table, lambda rows, size: np.array([[film(5, size)] * 2]), None)
    reports(served(views="both"), single)
    assert np.array_equal(list(map(films_of, server.bodies)), [[film(0, 16)], [film(5, 16)]])


def test_request_adds_and_removes_fields(server, served):
    reports(served(request={"max_tokens": None, "max_completion_tokens": 9}), studies(1))
    assert server.bodies[0].keys() == {"model", "messages", "temperature", "max_completion_tokens"}


def test_an_indication_is_sent_only_if_the_context_has_it(served):
    model, coughing = served(prompt="{indication}"), studies(1, ["Cough."])
    assert reports(model, coughing) == ["none given"]
    assert (model.reads_indication, served(**ECHO).reads_indication) == (False, True)
    assert "it was given none" in model.check(coughing)[0]
    assert (reports(served(**ECHO), coughing), served(**ECHO).check(coughing)) == (["Cough."], [])


def test_a_few_requests_go_at_once_and_reports_keep_their_order(server, served):
    together, under_way, counts = threading.Barrier(3, timeout=30), [], []

    def reply(body):
        under_way.append(body)
        counts.append(len(under_way))
        together.wait()
        under_way.remove(body)
        return completion(prompt_of(body))

    server.reply, names = reply, [f"study {n}" for n in range(36)]
    assert reports(served(concurrency=3, **ECHO), studies(36, names)) == names
    assert max(counts) == 3


def test_refusals_and_empty_and_short_answers_are_counted_also_from_the_cache(server, served):
    server.script = [
        completion("I'm sorry, I can't help with that."),
        completion(None, refusal="No."),
        completion(None, "content_filter"),
        (400, {"error": {"code": "content_filter", "message": "Filtered."}}),
        completion(None),
        completion(" \n"),
        completion("The heart", "length"),
        completion([" Clear lungs. "]),
    ]
    for model in (served(), served()):
        (note,) = model.check(studies(8))
        assert "8 answers, refused: 4; empty: 2; cut short at 256 tokens: 1." in note
        assert reports(model, studies(8))[1:] == ["No.", *[""] * 4, "The heart", "Clear lungs."]
    assert len(server.bodies) == 8


@pytest.mark.parametrize(
    ("fault", "attempts", "message"),
    [
        *(((status, b""), 3, f"status {status}, on attempt 3") for status in (429, 502, 503, 504)),
        ("hang up", 3, "hung up"),
        (completion("The", "abort"), 3, "broke off"),
        ((500, {"error": {"message": "no mmproj"}}), 2, "no mmproj"),
        ((200, b"<html>"), 2, "no chat completion"),
        ((200, {"choices": []}), 2, "no chat completion"),
        ((200, {"choices": [{"finish_reason": "stop"}]}), 2, "no message"),
        ((200, {"choices": [{"message": None}]}), 2, "no message"),
        ((200, {"choices": [{"message": {"role": "assistant"}}]}), 2, "no message"),
        (completion([{"type": "image_url"}]), 2, "no message"),
        (completion(None, "tool_calls", tool_calls=[{"id": "1"}]), 1, "only a tool call"),
        (completion("<think>Zoom.</think>", function_call={"name": "zoom"}), 1, "only a tool call"),
        (completion('<tool_call>{"name": "zoom"}</tool_call>'), 1, "only a tool call"),
        (completion("Let me zoom in.", "tool_calls", tool_calls=[{}]), 1, "only a tool call"),
        (completion("```tool_code\nzoom(1)\n```"), 1, "only a tool call"),
        (completion('{"name": "zoom", "arguments": {}}'), 1, "only a tool call"),
        (completion(None, "length", reasoning_content="An effusion?"), 1, "max_new_tokens"),
        (completion("", "length"), 1, "max_new_tokens"),
        (completion("<think>An effusion?", "length"), 1, "max_new_tokens"),
        (completion("<think>An effusion?"), 1, "within its reasoning"),
        (completion("An effusion?</think>", "length"), 1, "max_new_tokens"),
        (completion([{"type": "thinking", "thinking": []}], "length"), 1, "max_new_tokens"),
        (completion("", reasoning="An effusion?"), 1, "only reasoning"),
        ((429, {"error": {"code": "insufficient_quota", "message": "Retry."}}), 1, "used up"),
        ((429, {"error": {"type": "insufficient_quota", "code": None}}), 1, "used up"),
        ((429, [{"error": {"code": 429, "message": "Daily quota exceeded."}}]), 1, "used up"),
        ((429, {"error": {"code": 429, "type": "insufficient_quota"}}), 1, "used up"),
        ((429, {"error": {"message": "Over requests_per_day. Retry in 30s."}}), 1, "used up"),
        ((429, {"detail": "Budget has been exceeded."}), 1, "used up"),
        ((429, {"error": {"message": "Quota exceeded. Please retry in 2s."}}), 3, "attempt 3"),
        ((429, {"error": {"message": "Rate limit reached. See billing."}}), 3, "attempt 3"),
        ((400, {"message": "Too long"}), 1, "Too long"),
        ((404, {"detail": "No model m"}), 1, "No model m.*`model`"),
        ((401, {}), 1, "Check the key in CXRGEN_API_KEY"),
    ],
)
def test_a_fault_is_tried_again_as_often_as_it_is_worth(
    server, served, tmp_path, fault, attempts, message
):
    server.script = [fault] * attempts
    with pytest.raises(CxrgenError, match=message):
        reports(served(), studies(4))
    assert len(server.bodies) == attempts
    assert list(tmp_path.rglob("*.json")) == []
    server.script = [fault] * (attempts - 1)
    assert reports(served(prompt="Fine."), studies(1)) == ["Fine."]


REPORT = "No effusion. Normal heart."


def parts(*texts):
    return [{"type": "text", "text": text} for text in texts]


@pytest.mark.parametrize(
    "reply",
    [
        completion(parts("No effusion.", "Normal heart.")),
        completion(parts("No eff", "usion. Normal", " heart.")),
        completion([{"type": "reasoning", "text": "An effusion?"}, *parts(REPORT)]),
        completion(REPORT, reasoning_content="An effusion?", tool_calls=[], refusal=None),
        completion(f"<think>I cannot interpret this.</think>\n{REPORT}"),
        completion(f"An effusion?</think>{REPORT}"),
        completion(f"<unused94>thought\nAn effusion?<unused95>{REPORT}"),
        completion(f"Look for pneumonia (and more).\n{REPORT}"),
        completion(f"USER: Look for pneumonia (and more). ASSISTANT: {REPORT}"),
    ],
)
def test_only_the_report_in_a_reply_is_scored_also_from_the_cache(server, served, reply):
    server.script = [reply]
    for _ in range(2):
        model = served(prompt="Look for pneumonia (and more).")
        assert (reports(model, studies(1)), model.check(studies(1))) == ([REPORT], [])
    assert len(server.bodies) == 1


def test_a_report_may_begin_with_the_words_of_an_unfinished_prompt(server, served):
    server.script = [completion("The heart is large.")]
    assert reports(served(prompt="The heart"), studies(1)) == ["The heart is large."]


@pytest.mark.parametrize(
    ("stored", "asks_again"),
    [
        ({"text": REPORT}, False),
        ({"text": f"<think>An effusion?</think>{REPORT}"}, False),
        ({"text": "<think>An effusion?", "cut_short": True}, True),
        ({"text": ""}, True),
    ],
)
def test_answer_in_format_1_gives_its_report_or_is_asked_for_again(
    server, served, tmp_path, stored, asks_again
):
    server.reply = lambda body: completion(REPORT)
    reports(served(), studies(1))
    (file,) = tmp_path.rglob("*.json")
    file.write_text(json.dumps({"format_version": 1, **stored}))
    assert (reports(served(), studies(1)), len(server.bodies)) == ([REPORT], 1 + asks_again)


def test_a_silent_server_times_out(server, served):
    server.reply = lambda body: "stall"
    with pytest.raises(CxrgenError, match=r"timeout of 0\.05 s, on attempt 3"):
        reports(served(timeout=0.05), studies(1))


def test_pauses_double_and_follow_the_server_up_to_a_limit(server, monkeypatch):
    monkeypatch.setattr(served_module, "FIRST_PAUSE", 2)
    chat, pauses = served_module.ChatClient(ServedSettings(url=server.url, model="m")), []
    monkeypatch.setattr(chat.stopped, "wait", pauses.append)
    server.script = [(429, {}, {"Retry-After": pause}) for pause in ("0", "soon", "60", "9999")]
    assert chat.answer(Question("Fine.", [film(0, 16)])).text == "Fine."
    assert pauses == [pytest.approx(2.25, abs=0.25), pytest.approx(4.5, abs=0.5), 60, 120]


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_stopped_run_goes_on_and_pays_for_no_answer_twice(server, served, concurrency):
    names, echo = [f"study {n}" for n in range(9)], server.reply
    server.reply = lambda body: (400, {}) if prompt_of(body) == "study 4" else echo(body)
    with pytest.raises(CxrgenError, match="another run goes on"):
        reports(served(concurrency=concurrency, **ECHO), studies(9, names))
    server.reply = echo
    assert reports(served(**ECHO), studies(9, names)) == names
    assert sorted(map(prompt_of, server.bodies)) == sorted([*names, "study 4"])


@pytest.mark.parametrize(
    ("change", "asks_again"),
    [
        *(({name: 2}, False) for name in ("timeout", "concurrency")),
        *(({name: 32}, True) for name in ("image_size", "max_new_tokens")),
        *(({name: "both"}, True) for name in ("model", "prompt", "views", "target")),
        ({"request": {"temperature": 1}}, True),
    ],
)
def test_only_what_can_change_an_answer_asks_again(server, served, change, asks_again):
    reports(served(), studies(1))
    reports(served(**change), studies(1))
    assert len(server.bodies) == 1 + asks_again


def test_a_damaged_answer_is_asked_for_again_and_a_later_format_is_left(server, served, tmp_path):
    first = reports(served(), studies(2))
    file = next(tmp_path.rglob("*.json"))
    file.write_text("{")
    assert (reports(served(), studies(2)), len(server.bodies)) == (first, 3)
    file.write_text('{"format_version": 99}')
    with pytest.raises(CxrgenError, match="Upgrade cxrgen"):
        reports(served(), studies(2))


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(server, served, status):
    with MockChat() as other:
        server.script = [(status, b"", {"Location": f"{other.url}/chat/completions"})]
        with pytest.raises(CxrgenError, match="redirect"):
            reports(served(), studies(1))
    assert other.paths == []


def test_a_proxy_variable_is_not_used(served, monkeypatch):
    with MockChat() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert reports(served(prompt="Fine."), studies(1)) == ["Fine."]
    assert proxy.paths == []


def test_only_the_named_variable_gives_a_key(server, served, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    monkeypatch.delenv("LAB_KEY", raising=False)
    server.script = [(401, {})]
    with pytest.raises(CxrgenError, match="Put its key in LAB_KEY"):
        reports(served(key_variable="LAB_KEY"), studies(1))
    assert server.keys == [None]


@pytest.mark.parametrize("status", [400, 401])
def test_a_key_that_the_server_repeats_is_written_nowhere(
    server, served, tmp_path, caplog, monkeypatch, status
):
    monkeypatch.setattr(logging.getLogger("cxrgen"), "propagate", True)
    caplog.set_level(logging.DEBUG)
    echo = {"error": {"message": f"{'x' * 290}{KEY}"}}  # Where the message is cut.
    server.script = [completion(f"Your key is {KEY}"), (503, echo), (status, echo)]
    with pytest.raises(CxrgenError) as error:
        reports(served(), studies(2))
    (stored,) = (file.read_text() for file in tmp_path.rglob("*") if file.is_file())
    assert "Your key is" in stored
    assert "Trying again" in caplog.text
    assert KEY[:8] not in "".join([stored, caplog.text, *traceback.format_exception(error.value)])


def test_a_key_that_no_header_can_hold_is_not_quoted(server, served, monkeypatch):
    monkeypatch.setenv("CXRGEN_API_KEY", f"{KEY}\nmore")
    with pytest.raises(CxrgenError, match="CXRGEN_API_KEY holds a space") as error:
        reports(served(), studies(1))
    assert KEY not in str(error.value)
    assert server.paths == []
