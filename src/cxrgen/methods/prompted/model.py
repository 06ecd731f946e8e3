"""What `vlm` and `served` share: a prompt for each study, asked unless it has been answered."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from tqdm import tqdm

from cxrgen.errors import CxrgenError
from cxrgen.methods.interface import Inputs, Method, Model, Prediction, Studies
from cxrgen.methods.prompted.answers import Answer, AnswerCache, Question, failure_notes
from cxrgen.methods.prompted.settings import PromptSettings
from cxrgen.training.packed import PackedStudies

Keep = Callable[[Question, Answer], None]
S = TypeVar("S", bound=PromptSettings)


class PromptedModel(Model, Generic[S]):
    def __init__(self, settings: S, cache: Path | None) -> None:
        self.settings, self._cache = settings, cache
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
        notes = failure_notes(self._answers(studies), self.settings.max_new_tokens)
        if self.settings.wants_indication and not any(map(str.strip, self._indications(studies))):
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
                    f"system's max_new_tokens from {self.settings.max_new_tokens} (or the limit "
                    "in its `request`), or turn the model's reasoning off."
                )
            self._answered[question.key] = answer.as_report(question.prompt)
            if cache:
                cache.add(question, answer)

        with tqdm(self._questions(studies), "Asking", len(studies), unit="study") as questions:
            self.ask(unanswered(questions), keep)
        return [self._answered[key] for key in keys]

    def _questions(self, studies: Studies) -> Iterator[Question]:
        pairs = (pair for batch in studies.films(self.settings.image_size) for pair in batch)
        return map(self.settings.question, pairs, self._indications(studies))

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
