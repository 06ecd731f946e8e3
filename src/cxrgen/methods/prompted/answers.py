"""What a model is asked and what it answers, and the cache that lets a stopped run go on."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from cxrgen.artifacts.versioned import read_json, write_json
from cxrgen.errors import CxrgenError
from cxrgen.runtime.digests import digest
from cxrgen.text.model_output import report_text

FORMAT_VERSION = 2
# A refusal in the first two sentences. "I cannot exclude pneumonia" is a finding, and no refusal.
_DECLINES = re.compile(
    r"(?:[^.!?]{0,200}[.!?])?[^.!?]{0,200}?"
    r"\bI(?: can ?not| can't| won't| will not|(?: am|'m) (?:unable|not able|not qualified) to) "
    r"(?:\w+ly )?(?:help|assist|comply|fulfil+|answer|do that|provide|offer|give|write|generate"
    r"|create|interpret|analy[sz]e|diagnose|(?:see|view|read|process) (?:\w+ ){0,2}images?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Question:
    prompt: str
    films: Sequence[NDArray[np.uint8]]  # Each [size, size], the frontal film first.

    @cached_property
    def key(self) -> str:
        return digest([self.prompt, [hashlib.sha256(f.tobytes()).hexdigest() for f in self.films]])


class Answer(BaseModel):
    text: str
    cut_short: bool = False  # It reached the limit on tokens.
    withheld: bool = False  # The server marked it as a refusal, or filtered it.

    @property
    def refused(self) -> bool:
        return self.withheld or bool(_DECLINES.match(self.text.replace("\u2019", "'")))

    @property
    def is_unfinished_reasoning(self) -> bool:
        """Whether the answer ends before its report has begun."""
        if self.withheld or report_text(self.text):
            return False
        return self.cut_short or opens_reasoning(self.text)

    def as_report(self, prompt: str) -> Self:
        """This answer without its reasoning, and without the prompt if it repeats that."""
        # A prompt that stops in mid-sentence may be the first words of the report.
        echo = re.escape(prompt.strip()) + r"(?:(?<=[.?!:])|(?= *\n))\s*(?=\S)"
        return self.model_copy(update={"text": report_text(re.sub(rf"\A{echo}", "", self.text))})


def opens_reasoning(text: str) -> bool:
    """Whether what follows this text would still be reasoning."""
    return not report_text(f"{text}\n\nA report.")


class AnswerCache:
    """A file for each answer, which needs no lock. Films and prompts are kept only as digests."""

    def __init__(self, root: Path, answerer: object) -> None:
        """`answerer` is all that decides an answer, apart from the question."""
        self._folder = root / "answers" / digest(answerer)

    def get(self, question: Question) -> Answer | None:
        """A damaged file counts as none, so its question is asked again."""
        try:
            with read_json(self._file(question), FORMAT_VERSION, "") as (version, fields):
                answer = Answer.model_validate(fields)
        except CxrgenError as error:
            if error.__cause__ is None:  # The file is sound, but of a later format.
                raise
            return None
        # Version 1 also stored faults: as an empty answer, or as the reasoning that there was.
        if version == 1:
            is_blank = not (answer.text or answer.withheld)
            return None if is_blank or answer.is_unfinished_reasoning else answer
        return answer

    def add(self, question: Question, answer: Answer) -> None:
        write_json(answer.model_dump(), FORMAT_VERSION, self._file(question))

    def _file(self, question: Question) -> Path:
        return self._folder / question.key[:2] / f"{question.key}.json"


def failure_notes(answers: Sequence[Answer], max_new_tokens: int) -> list[str]:
    """A note that counts each failed answer once: as refused, else empty, else cut short."""
    given = [answer for answer in answers if not answer.refused]
    refused = len(answers) - len(given)
    empty = sum(not any(map(str.isalnum, answer.text)) for answer in given)
    cut = sum(answer.cut_short and any(map(str.isalnum, answer.text)) for answer in given)
    if not refused + empty + cut:
        return []
    return [
        f"Of its {len(answers)} answers, refused: {refused}; empty: {empty}; cut short at "
        f"{max_new_tokens} tokens: {cut}. All are scored as they stand."
    ]
