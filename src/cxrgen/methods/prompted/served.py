"""A vision-language model behind an OpenAI-compatible server."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from pathlib import Path

from cxrgen.methods.interface import Inputs, Model, Needs
from cxrgen.methods.prompted.answers import Question
from cxrgen.methods.prompted.client import ChatClient, request_fields
from cxrgen.methods.prompted.model import Keep, PromptedMethod, PromptedModel
from cxrgen.methods.prompted.served_settings import ServedSettings
from cxrgen.training.packed import PackedStudies


class Served(PromptedMethod[ServedSettings]):
    Settings = ServedSettings

    def needs(self, settings: ServedSettings) -> Needs:
        return Needs(learns=False, runs=1, context=settings.reads_indication)

    def fit(
        self, settings: ServedSettings, train: PackedStudies, val: PackedStudies, inputs: Inputs
    ) -> Model:
        return ServedModel(settings, inputs.cache)


class ServedModel(PromptedModel):
    def __init__(self, settings: ServedSettings, cache: Path | None) -> None:
        super().__init__(settings, cache)
        self._settings = settings

    def identity(self) -> object:
        return ["served", self._settings.endpoint, request_fields(self._settings)]

    def ask(self, questions: Iterator[Question], keep: Keep) -> None:
        """After a failure nothing more is sent, and the answers that are under way are kept."""
        client, concurrency = ChatClient(self._settings), self._settings.concurrency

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
