"""A vision-language model behind an OpenAI-compatible server.

No message quotes an exception of `requests`, which could hold the key. What the server says is
used only with the key taken out.
"""

import base64
import io
import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from typing import Annotated, Any

import requests
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Needs
from cxrgen.methods.prompted.answers import Answer, Question
from cxrgen.methods.prompted.model import Keep, PromptedMethod, PromptedModel
from cxrgen.methods.prompted.served_settings import ServedSettings
from cxrgen.runtime.http import AttemptError, PatientRetry, with_retries
from cxrgen.text.model_output import report_text

FIRST_PAUSE = 2.0  # Seconds.
_PASSING_STATUSES = (408, 429, 502, 503, 504)
# A shorter key is a placeholder such as EMPTY, and may be a word of a report.
_SHORTEST_SECRET = 8
_SPENT = re.compile(r"quota|billing|budget|balance|credits?\b", re.IGNORECASE)
# Some services call a limit for each minute a quota too.
_RENEWED = re.compile(r"rate.?limit\b|retry|try again|per.?(second|minute)", re.IGNORECASE)
_FOR_LONG = re.compile(r"insufficient_quota|per.?(day|month)|daily|monthly", re.IGNORECASE)
# A server that does not parse a model's tool calls leaves them in the text.
_TOOL_CALL = re.compile(
    r"<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|<function[=_]|```tool_"
    r'|(?:```\w*)?[\s\[]*\{\s*"name":\s*"[^"]*",\s*"(?:arguments|parameters)":'
)


class _ContentPart(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_ContentPart | str] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None
    tool_calls: Any = None
    function_call: Any = None

    @property
    def parts(self) -> list[_ContentPart]:
        parts = self.content if isinstance(self.content, list) else [self.content]
        return [
            part if isinstance(part, _ContentPart) else _ContentPart(text=part) for part in parts
        ]

    @property
    def text(self) -> str:
        """A part may end within a word, so only one that ends a sentence is followed by a space."""
        text = ""
        for part in self.parts:
            if part.type in ("text", "output_text") and part.text:
                is_apart = text.endswith((".", "?", "!", ":")) and not part.text[0].isspace()
                text += f" {part.text}" if is_apart else part.text
        return text.strip()


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]


class _LastingError(AttemptError):
    """A fault that another attempt would meet again."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, retries=0)


class ChatClient:
    """Threads can share it. Setting `stopped` ends their retries."""

    def __init__(self, settings: ServedSettings) -> None:
        self.settings, self.stopped = settings, threading.Event()
        self._key = os.environ.get(settings.key_variable, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise CxrgenError(
                f"{settings.key_variable} holds a space or another character that no key has."
            )

    def answer(self, question: Question) -> Answer:
        settings = self.settings
        body = _request_fields(settings) | {"messages": [_message(question)]}
        # With jitter, requests that failed together do not all return together.
        retry = PatientRetry(
            settings.retries, backoff_factor=FIRST_PAUSE, backoff_jitter=FIRST_PAUSE / 4
        )
        try:
            return with_retries(lambda: self._attempt(body), retry, "The server", self.stopped.wait)
        except AttemptError as fault:
            attempts = f", on attempt {fault.attempt}" if fault.attempt > 1 else ""
            raise CxrgenError(
                f"The server at {settings.endpoint} {fault}{attempts}. The answers so far are "
                "kept, and another run goes on from them."
            ) from None

    def _attempt(self, body: dict[str, Any]) -> Answer:
        response = self._post(body)
        if (status := response.status_code) == 200:
            return self._read(response)
        failed = f"answered with status {status}"
        if 300 <= status < 400:
            raise _LastingError(f"{failed}, a redirect, which is never followed. Correct its url")
        if status in (401, 403):  # Its message may quote a part of the key.
            variable = self.settings.key_variable
            advice = f"Check the key in {variable}" if self._key else f"Put its key in {variable}"
            raise _LastingError(f"{failed}. {advice}")
        code, message = _error(response)
        if status == 400 and re.search("content_filter|content_policy_violation", code):
            return Answer(text="", withheld=True)
        if message := " ".join(self._without_key(message).split())[:300]:
            failed += f" ({message!r})"
        if status == 429 and _is_out_of_quota(code, message):
            raise _LastingError(f"{failed}. The key's quota is used up, and waiting will not help")
        if status in _PASSING_STATUSES:
            raise AttemptError(failed, response)
        if status == 404:
            failed += ". Check the system's `model`, and that its url ends in /v1"
        # A server that cannot read images gives 500 every time.
        raise AttemptError(failed, retries=1 if status == 500 else 0)

    def _post(self, body: dict[str, Any]) -> requests.Response:
        settings = self.settings
        with requests.Session() as session:
            session.trust_env = False  # A proxy variable would send films and key to another host.
            try:
                return session.post(
                    settings.endpoint,
                    json=body,
                    headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
                    timeout=settings.timeout,
                    allow_redirects=False,
                    verify=os.environ.get("REQUESTS_CA_BUNDLE") or True,
                )
            except requests.Timeout:
                cause = f"did not answer within its timeout of {settings.timeout:g} s"
            except requests.exceptions.SSLError:
                raise _LastingError(
                    "gave no secure connection. Check that it speaks https, or name its "
                    "certificate's authority in REQUESTS_CA_BUNDLE"
                ) from None
            except (OSError, ValueError) as error:
                cause = f"could not be reached, or hung up ({type(error).__name__})"
        raise AttemptError(cause)

    def _read(self, response: requests.Response) -> Answer:
        try:
            choice = _Completion.model_validate_json(response.content).choices[0]
        except ValidationError:
            raise AttemptError(
                "answered with no chat completion. Check its url", retries=1
            ) from None
        message, reason = choice.message or _Message(), choice.finish_reason
        if reason in ("abort", "error"):
            raise AttemptError("broke off its answer")
        text, is_filtered = message.text, reason == "content_filter"
        refusal = message.refusal or "".join(part.refusal or "" for part in message.parts)
        text = text or refusal.strip()
        if not is_filtered and not refusal:
            _check_for_report(message, reason)
        return Answer(
            text=self._without_key(text) if len(self._key) >= _SHORTEST_SECRET else text,
            cut_short=reason == "length",
            withheld=bool(refusal) or is_filtered,
        )

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _request_fields(settings: ServedSettings) -> dict[str, Any]:
    """The fields of every request, apart from its messages."""
    fields = {"model": settings.model, "max_tokens": settings.max_new_tokens, "temperature": 0}
    return {name: value for name, value in (fields | settings.request).items() if value is not None}


def _message(question: Question) -> dict[str, object]:
    content: list[dict[str, object]] = []
    for film in question.films:
        png = io.BytesIO()
        Image.fromarray(film).save(png, "PNG")
        url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        content.append({"type": "image_url", "image_url": {"url": url}})
    return {"role": "user", "content": [*content, {"type": "text", "text": question.prompt}]}


def _check_for_report(message: _Message, finish_reason: str | None) -> None:
    """Raise if the reply has something else in place of a report. An empty report passes."""
    report, kinds = report_text(message.text), {part.type for part in message.parts}
    calls = message.tool_calls or message.function_call or "tool_use" in kinds
    # What a model says before it waits for a tool is no report yet.
    is_waiting = finish_reason in ("tool_calls", "function_call") or (calls and not report)
    if is_waiting or _TOOL_CALL.match(report):
        raise _LastingError("answered with only a tool call. Serve the model without tools")
    if report or finish_reason == "length":  # The caller reports a limit that was too low.
        return
    if message.reasoning or message.reasoning_content or kinds & {"thinking", "reasoning"}:
        raise _LastingError("answered with only reasoning. Check the server's reasoning parser")
    if "content" not in message.model_fields_set or kinds - {"text", "output_text"}:
        raise AttemptError("answered with no message", retries=1)


def _is_out_of_quota(code: str, message: str) -> bool:
    if _FOR_LONG.search(f"{code} {message}"):
        return True
    return bool(_SPENT.search(f"{code} {message}")) and not _RENEWED.search(message)


def _error(response: requests.Response) -> tuple[str, str]:
    """The error's code and type, and its message, as OpenAI, Google, vLLM or FastAPI give them."""
    with suppress(ValueError):
        match response.json():
            case {"error": dict(error)} | [{"error": dict(error)}]:
                return f"{error.get('code')} {error.get('type')}", str(error.get("message") or "")
            case {"error": str(message)} | {"message": str(message)} | {"detail": str(message)}:
                return "", message
    return "", ""


class ServedModel(PromptedModel[ServedSettings]):
    def identity(self) -> object:
        return ["served", self.settings.endpoint, _request_fields(self.settings)]

    def ask(self, questions: Iterator[Question], keep: Keep) -> None:
        """After a failure nothing more is sent, and the answers that are under way are kept."""
        client, concurrency = ChatClient(self.settings), self.settings.concurrency

        def ask_one(question: Question) -> None:
            keep(question, client.answer(question))

        pending: set[Future[None]] = set()
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                for question in questions:
                    pending.add(pool.submit(ask_one, question))
                    if len(pending) == concurrency:
                        done, pending = wait(pending, return_when=FIRST_COMPLETED)
                        for future in done:
                            future.result()
                for future in as_completed(pending):
                    future.result()
            finally:
                client.stopped.set()


class Served(PromptedMethod[ServedSettings]):
    Settings = ServedSettings
    model = ServedModel

    def needs(self, settings: ServedSettings) -> Needs:
        return Needs(learns=False, runs=1, context=settings.reads_indication)
