"""What `vlm` and `served` share: a prompt for each study, asked unless it has been answered."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, TypeVar

import numpy as np
from pydantic import Field, PositiveInt
from tqdm import tqdm

from cxrgen.cohorts.task import Task
from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Inputs, Method, Model, Prediction, Studies
from cxrgen.methods.prompted.answers import Answer, AnswerCache, Question, failure_notes
from cxrgen.training.packed import PackedStudies

_INSTRUCTIONS = {
    "findings": "Describe the findings on this chest X-ray in a few short sentences: "
    "the heart, lungs, pleura and bones.",
    "impression": "Give your impression of this chest X-ray in one or two short sentences.",
    "both": "Describe the findings on this chest X-ray in a few short sentences: "
    "the heart, lungs, pleura and bones. End with your impression.",
}
_NO_INDICATION = "none given"
_INDICATION = re.compile(r"\{+\s*indication\s*\}+", re.IGNORECASE)
# The first bracket of what a tokeniser may take for a control token: <image>, <|im_end|>, [INST].
_CONTROL_TOKEN = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]+\])")


class PromptSettings(Task):
    prompt: Annotated[str, Field(pattern=r"\S")] | None = None  # None follows the task.
    views: Literal["frontal", "both"] = "frontal"
    image_size: Annotated[int, Field(ge=16, le=4096)] = 512
    max_new_tokens: PositiveInt = 256

    @property
    def template(self) -> str:
        if self.prompt:
            return self.prompt
        indication = "\nIndication: {indication}" if self.context else ""
        return f"You are a radiologist. {_INSTRUCTIONS[self.target]}{indication}"

    @property
    def wants_indication(self) -> bool:
        return bool(_INDICATION.search(self.template))

    @property
    def reads_indication(self) -> bool:
        return self.wants_indication and "indication" in self.context


Keep = Callable[[Question, Answer], None]
S = TypeVar("S", bound=PromptSettings)


def write_prompt(template: str, indication: str) -> str:
    """Fill in `{indication}`, which is the template's only field.

    A space breaks each control token, which could otherwise end the turn or stand for a film.
    """
    indication = " ".join(indication.split()) or _NO_INDICATION
    return _CONTROL_TOKEN.sub(r"\g<0> ", _INDICATION.sub(lambda _: indication, template))


class PromptedModel(Model, Generic[S]):
    def __init__(self, settings: S, cache: Path | None) -> None:
        self._settings, self._cache = settings, cache
        self.image_size, self.reads_indication = settings.image_size, settings.reads_indication
        self._answered: dict[str, Answer] = {}

    @abstractmethod
    def identity(self) -> object:
        """All that decides an answer, apart from the question, as JSON can hold it."""

    @abstractmethod
    def ask(self, questions: Iterator[Question], keep: Keep) -> None:
        """Hand each answer to `keep` as soon as it is there, in any order."""

    def check(self, studies: Studies) -> list[str]:
        """Count the failed answers. That asks the model, and `generate` reuses its answers."""
        notes = failure_notes(self._answers(studies), self._settings.max_new_tokens)
        if self._settings.wants_indication and not any(map(str.strip, self._indications(studies))):
            notes.append(
                "Its prompt has a place for the indication, but it was given none. The cohort "
                "needs `context: [indication]`, and a source that has them."
            )
        return notes

    def generate(self, studies: Studies) -> Iterable[Prediction]:
        return [Prediction(answer.text) for answer in self._answers(studies)]

    def _answers(self, studies: Studies) -> list[Answer]:
        cache = AnswerCache(self._cache, self.identity()) if self._cache else None
        keys: list[str] = []

        def unanswered(questions: Iterable[Question]) -> Iterator[Question]:
            asked = set(self._answered)
            for question in questions:
                keys.append(question.key)
                if question.key not in asked:
                    asked.add(question.key)
                    if cache and (answer := cache.get(question)):
                        self._answered[question.key] = answer.as_report(question.prompt)
                    else:
                        yield question

        def keep(question: Question, answer: Answer) -> None:
            if answer.is_unfinished_reasoning:
                raise CxrgenError(
                    "The model's answer ended within its reasoning, before any report. Raise the "
                    f"system's max_new_tokens from {self._settings.max_new_tokens} (or the limit "
                    "in its `request`), or turn the model's reasoning off."
                )
            self._answered[question.key] = answer.as_report(question.prompt)
            if cache:
                cache.add(question, answer)

        with tqdm(self._questions(studies), "Asking", len(studies), unit="study") as questions:
            self.ask(unanswered(questions), keep)
        return [self._answered[key] for key in keys]

    def _questions(self, studies: Studies) -> Iterator[Question]:
        settings = self._settings
        pairs = (pair for batch in studies.films(settings.image_size) for pair in batch)
        for (frontal, lateral), indication in zip(pairs, self._indications(studies), strict=True):
            # A study with one film has it in both places.
            both = settings.views == "both" and not np.array_equal(frontal, lateral)
            films = [frontal, lateral] if both else [frontal]
            yield Question(write_prompt(settings.template, indication), films)

    def _indications(self, studies: Studies) -> list[str]:
        if self.reads_indication:
            return list(studies.table["indication"])
        return [""] * len(studies)


class PromptedMethod(Method[S]):
    model: type[PromptedModel[S]]

    def defaults(self, cohort: Mapping[str, Any], entry: Mapping[str, Any]) -> dict[str, Any]:
        """The cohort's `image_size` is not taken, since it was chosen for other backbones."""
        return {name: cohort[name] for name in ("target", "context") if name in cohort}

    def fit(self, settings: S, train: PackedStudies, val: PackedStudies, inputs: Inputs) -> Model:
        return self.model(settings, inputs.cache)
